import { gapMark } from '../support/text';

/** Collects a stream of any length in bounded memory, by forgetting its middle. */
export class HeadAndTail {
  private head = '';
  private tail = '';
  private length = 0;
  private readonly half: number;

  constructor(limit: number) {
    this.half = limit / 2;
  }

  add(text: string): void {
    const room = this.half - this.head.length;
    this.length += text.length;
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    if (this.tail.length > this.half * 4) this.tail = this.tail.slice(-this.half);
  }

  text(): string {
    const tail = this.tail.slice(-this.half);
    const lost = this.length - this.head.length - tail.length;
    return this.head + (lost > 0 ? gapMark(lost) : '') + tail;
  }
}
