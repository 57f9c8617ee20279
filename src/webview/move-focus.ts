/** The arrow keys, Home and End move between items, as they do in the editor's own lists. */
export function moveFocus(
  event: KeyboardEvent & { currentTarget: Element },
  selector: string,
): void {
  const items = [...event.currentTarget.querySelectorAll<HTMLElement | SVGElement>(selector)];
  const at = items.findIndex((item) => item === event.target);
  const targets: Record<string, number> = {
    ArrowUp: at - 1,
    ArrowLeft: at - 1,
    ArrowDown: at + 1,
    ArrowRight: at + 1,
    Home: 0,
    End: items.length - 1,
  };
  const next = items[targets[event.key] ?? -1];
  if (at === -1 || !next) return;
  event.preventDefault();
  next.focus();
}
