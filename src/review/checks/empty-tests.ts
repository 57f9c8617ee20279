// New tests that add to the count and can show nothing.
import {
  argumentsOf,
  dottedName,
  operatorOf,
  parametersOf,
  statementsOf,
  unwrap,
  valueOf,
  type SyntaxNode,
  type Test,
} from '../../syntax';
import { newSigns, type Check, type Remark } from './signs';
import type { Source } from './source';

/** Generous, since a helper with such a name probably asserts. */
const MAY_ASSERT =
  /assert|expect|should|must|verif|check|valid|ensure|compare|match|equal|raise|throw|reject|fail|warn|panic|skip|snapshot|wait(For|_for|_until)|until|test|^(done|satisfies)$/i;
const MEANT_AS_SMOKE_TEST =
  /not|no[_ A-Z]|n't|without|smoke|crash|panic|race|import|compile|type|ok\b|allow|accept/i;
const PLAIN_ASSERTION =
  /^(assert(\.(ok|True|\w*[eE]qual))?|self\.assert(True|Equal)|expect\(\)\.to(Be|Equal|BeTruthy))\(\)$/;
const MOST_LINES = 30;

export const emptyTests: Check = (change) =>
  newSigns(
    change,
    // In Java and Rust, an empty test often shows that something starts or compiles.
    ({ role, path }) => role === 'test' && !/fixture|testdata|test-d\b|\.(java|kt|rs)$/.test(path),
    (source) =>
      (source.syntax?.tests ?? []).flatMap((test) => {
        const remark = remarkOn(test, source);
        return remark ? { ...remark, source, line: test.line } : [];
      }),
  );

function remarkOn(test: Test, { syntax }: Source): Remark | undefined {
  const { kind, body, node, marks, title } = test;
  if (kind === 'suite' || !body || marks.length > 0 || test.endLine - test.line > MOST_LINES)
    return undefined;
  // A decorator may do the asserting, and Go's examples are checked by their output.
  if (test.start < node.start || (syntax?.language === 'go' && !title.startsWith('Test')))
    return undefined;
  const statements = statementsOf(body).filter(
    ({ type }) => !/^(pass_statement|ellipsis)$/.test(type),
  );
  const rest = statements.filter((statement) => !isTautology(statement));
  if (rest.some((statement) => statement.subtree().some(mayAssert))) return undefined;

  // An empty test whose parameters are fixtures still runs those.
  const runsFixtures = syntax?.language === 'python' && parametersOf(node).length > 0;
  if (rest.length === 0 && (statements.length > 0 || !runsFixtures))
    return {
      weight: 'blocker',
      message: 'This test runs no code of the project, so it cannot fail.',
    };
  if (rest.length === statements.length && MEANT_AS_SMOKE_TEST.test(title)) return undefined;
  return {
    weight: 'hint',
    message: 'This test asserts nothing, so it passes whatever the result is.',
  };
}

function mayAssert(node: SyntaxNode): boolean {
  if (node.kind === 'call' && dottedName(node).startsWith('self.')) return true;
  // Whatever is given `t` can fail the test.
  if (node.kind === 'name' && node.text === 't')
    return !/^t\.(Log|Parallel)/.test(dottedName(node.parent));
  return (node.kind === 'name' || !node.isNamed) && MAY_ASSERT.test(node.text);
}

/** An assertion that `true` holds, or that a name or a literal equals itself. */
function isTautology(statement: SyntaxNode): boolean {
  const name = dottedName(statement);
  const calls = statement.all('call');
  const claim =
    statement.type === 'assert_statement' && statement.parts[0] && unwrap(statement.parts[0]);
  if (!claim && !PLAIN_ASSERTION.test(name)) return false;
  // A call beyond the assertion's own runs some code.
  const ownCalls = name.startsWith('expect') ? 2 : claim ? 0 : 1;
  if (calls.length > ownCalls) return false;

  const operands = claim ? [claim] : calls.flatMap(argumentsOf).filter(({ text }) => text !== 't');
  const [first] = operands;
  const [left, right] =
    first?.kind === 'binary' && /^===?$/.test(operatorOf(first)) ? first.parts : operands;
  if (!left || (left.kind !== 'name' && valueOf(left) === undefined)) return false;
  return (
    left.text === right?.text ||
    (/^([tT]rue|1)$/.test(left.text) && (!right || right.kind === 'string'))
  );
}
