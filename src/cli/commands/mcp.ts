import type { WorkFlags } from '../flags';
import { terminalHost } from '../host';

export async function mcp(folder: string | undefined, flags: WorkFlags): Promise<void> {
  const { serveMcp } = await import('../../mcp/server');
  await serveMcp(folder ?? '.', () => terminalHost(flags));
}
