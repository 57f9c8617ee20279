import type { RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Page } from '../protocol';
import type { Paging } from '../use-updates';

const NEAR_END = 24;
const NEAR_START = 400;
const EARLIER_STEP = '.step:not(.block:last-child > :last-child)';

interface Scrolling {
  frame: RefObject<HTMLDivElement>;
  /** Given while the end is out of sight. */
  toEnd?: () => void;
}

interface ScrollState {
  following: boolean;
  top: number;
  /** The latest row that has been drawn. */
  seen: number;
  /** The approval that was last brought into sight. */
  request?: Element | null;
  first?: { item: Element; offset: number };
}

/**
 * Keeps the end in sight as the feed grows, unless the user has scrolled up since they last spoke.
 * Nearing the top brings in earlier rows, without moving those on the screen.
 */
export function useScrolling(page: Page, paging: Paging): Scrolling {
  const ref = useRef<HTMLDivElement>(null);
  const place = useRef<ScrollState>({ following: true, top: 0, seen: 0 }).current;
  const [away, setAway] = useState(false);
  const notePosition = (frame: Element): void => {
    place.following ||= frame.scrollHeight - frame.scrollTop - frame.clientHeight < NEAR_END;
    place.top = frame.scrollTop;
    setAway(!place.following);
  };

  useEffect(() => {
    const frame = ref.current;
    if (!frame?.firstElementChild) return undefined;
    const observer = new ResizeObserver(() => {
      // A request that is taller than the feed is shown from its first line.
      const request = frame.querySelector('.approval');
      const end = request ? offsetOf(request, frame) - NEAR_END : frame.scrollHeight;
      const isNew = request !== place.request;
      place.request = request;
      if (place.following) frame.scrollTop = isNew ? end : Math.max(frame.scrollTop, end);
      notePosition(frame);
    });
    observer.observe(frame);
    observer.observe(frame.firstElementChild);
    // What the user unfolds must not be pushed out of sight.
    frame.addEventListener('click', ({ target }) => {
      if (target instanceof Element && target.closest(`${EARLIER_STEP} > button`))
        place.following = false;
    });
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const frame = ref.current;
    if (!frame) return;
    const { first, seen } = place;
    place.following ||= page.rows.some(({ kind, seq }) => kind === 'user' && seq > seen);
    place.seen = page.rows.at(-1)?.seq ?? 0;

    if (first?.item.isConnected) frame.scrollTop += offsetOf(first.item, frame) - first.offset;
    const item = frame.querySelector('.block > *');
    place.first = item ? { item, offset: offsetOf(item, frame) } : undefined;
    place.top = frame.scrollTop;
    if (place.following) paging.trim();

    let asked = false;
    frame.onscroll = () => {
      // The feed may have grown since the scroll, so only a move upwards stops the following.
      place.following &&= frame.scrollTop >= place.top;
      notePosition(frame);
      if (!page.more || asked || place.following || frame.scrollTop > NEAR_START) return;
      asked = true;
      void paging.showEarlier();
    };
  }, [page]);

  const toEnd = (): void => {
    place.following = true;
    ref.current?.scrollTo(0, ref.current.scrollHeight);
    ref.current?.focus();
  };
  return { frame: ref, toEnd: away ? toEnd : undefined };
}

function offsetOf(item: Element, frame: Element): number {
  return item.getBoundingClientRect().top + frame.scrollTop - frame.getBoundingClientRect().top;
}
