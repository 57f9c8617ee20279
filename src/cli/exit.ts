export const EXIT = { accept: 0, revise: 1, 'needs-human': 2, error: 3, interrupted: 130 } as const;
