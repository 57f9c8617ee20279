import type { Pause, StuckChoice } from '../../webview/protocol';

// Never reused, so that a late click cannot answer a later question.
let lastId = 0;

/** Holds a task until the user says how it goes on. */
export class Pauses {
  private waiting: { pause: Pause; settle: (way: StuckChoice) => void } | undefined;

  constructor(private readonly onChange: () => void) {}

  get current(): Pause | undefined {
    return this.waiting?.pause;
  }

  askStuck(why: string, signal: AbortSignal): Promise<StuckChoice> {
    if (signal.aborted) return Promise.resolve('continue');
    const id = ++lastId;
    const withdraw = (): void => this.answer(id, 'continue');
    signal.addEventListener('abort', withdraw);
    return this.wait({ id, kind: 'stuck', why }).finally(() =>
      signal.removeEventListener('abort', withdraw),
    );
  }

  async holdForLog(): Promise<void> {
    await this.wait({ id: ++lastId, kind: 'log' });
  }

  answer(id: number, way: StuckChoice): void {
    if (this.current?.id === id) this.end(way);
  }

  /** New words may get a stuck executor going, so it stops waiting. */
  continueIfStuck(): void {
    if (this.current?.kind === 'stuck') this.end('continue');
  }

  end(way: StuckChoice): void {
    this.waiting?.settle(way);
    this.waiting = undefined;
    this.onChange();
  }

  private wait(pause: Pause): Promise<StuckChoice> {
    return new Promise((settle) => {
      this.waiting?.settle('continue');
      this.waiting = { pause, settle };
      this.onChange();
    });
  }
}
