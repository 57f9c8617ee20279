// The pictures are taken with the editor tests' own harness, which runs under Vitest.
import editor from '../../test/editor/vitest.config.js';

export default { test: { ...editor.test, include: ['scripts/screenshots/take.ts'] } };
