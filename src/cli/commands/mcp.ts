import { serveMcp } from '../../mcp/server';
import type { WorkFlags } from '../flags';
import { terminalHost } from '../host';

export async function mcp(folder: string | undefined, flags: WorkFlags): Promise<void> {
  await serveMcp(folder ?? '.', () => terminalHost(flags));
}
