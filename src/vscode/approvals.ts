import type { Answer, Approval } from '../webview/protocol';

// Never reused, so that a late click cannot approve a command that the user has not seen.
let lastId = 0;

/** The commands of one task that wait for the user. */
export class Approvals {
  private readonly waiting = new Map<Approval, (allowed: boolean) => void>();
  private allowAll = false;

  constructor(private readonly onChange: () => void) {}

  get next(): Approval | undefined {
    return this.waiting.keys().next().value;
  }

  ask(command: string, signal: AbortSignal, detail?: string): Promise<boolean> {
    if (signal.aborted) return Promise.resolve(false);
    if (this.allowAll) return Promise.resolve(true);
    return new Promise((resolve) => {
      const approval = { id: ++lastId, command, detail };
      const withdraw = (): void => settle(false);
      const settle = (allowed: boolean): void => {
        signal.removeEventListener('abort', withdraw);
        this.waiting.delete(approval);
        this.onChange();
        resolve(allowed);
      };
      signal.addEventListener('abort', withdraw);
      this.waiting.set(approval, settle);
      this.onChange();
    });
  }

  answer(id: number, answer: Answer): void {
    for (const [approval, settle] of this.waiting) {
      if (approval.id !== id) continue;
      if (answer === 'allow-all') this.allowAll = true;
      settle(answer !== 'deny');
    }
  }
}
