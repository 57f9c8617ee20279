// Tests run the command as users do, so it is built once before them.
import { execFileSync } from 'node:child_process';

export default function build() {
  // `npm test` has just built everything.
  if (process.env.UNPRIMED_TEST_BUILT) return;
  execFileSync(process.execPath, ['scripts/build.js', 'cli'], { stdio: 'inherit' });
}
