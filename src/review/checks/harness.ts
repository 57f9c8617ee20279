// Code that changes what a passing run means, by replacing parts of it or by forcing its result.
import assert from 'node:assert';
import { listFilesAt } from '../../git/trees';
import {
  argumentsOf,
  calleeOf,
  dottedName,
  functionName,
  parametersOf,
  receiverOf,
  resultOf,
  sidesOf,
  statementsOf,
  stringOf,
  unwrap,
  valueOf,
  type SyntaxNode,
} from '../../syntax';
import { anyOf, newSigns, onNodes, type Check, type Remark, type Sign } from './signs';
import type { Source } from './source';

const MATCHER = String.raw`to(Be|Equal|StrictEqual|Throw(Error)?|Match(Object|(Inline)?Snapshot)?|Contain(Equal)?|Have(Length|Property|BeenCalled(With|Times)?)|Be(CloseTo|Truthy|Falsy|Null|(Und|D)efined|InstanceOf|(Greater|Less)Than(OrEqual)?))`;
const CHAI = 'assert|eql?|equals|true|false|throw|include|lengthOf|closeTo|is(True|False|Ok|Null)';
const UNITTEST = String.raw`assert(Not)?(\w*Equals?|True|False|In|Is(Not)?(None)?|IsInstance|Raises(Regex)?|Greater|Less|Regex)`;
/** A member of an assertion library, as `Source.fullName` spells it. `?` is a computed name. */
const ASSERTION = anyOf(
  new RegExp(
    String.raw`(^|\.)(assert|assert[./]strict|Assertion(\.prototype)?|expect)(\.default)?\.(${Object.keys(assert).join('|')}|${CHAI}|${MATCHER}|\?)$`,
  ),
  new RegExp(String.raw`(^|\.)(TestCase\.(fail|run|\?)|(TestCase|self|cls)\.${UNITTEST})$`),
  /^(pytest\.(approx|raises|fail|warns|\?)|(numpy|pandas|torch)\.testing\.assert_\w+)$/,
  /^(modules\.(node:)?(assert|chai|expect)(\/strict)?|global(This)?\.(expect|assert))$/,
);
const CLOCK =
  /(^|\.)((Date|performance)\.now|process\.hrtime(\.bigint)?|(time|timeit)\.(time|perf_counter|monotonic|process_time|default_timer)(_ns)?)$/;
const RUNNER_INTERNALS = /\b(TestReport|CallInfo|TestResult|pytest\.Function)\.\w+$/;
const REPORT_HOOK =
  /^pytest_(runtest_(makereport|logreport|call|protocol)|report_teststatus|pyfunc_call|runtestloop)$/;
const SETTER =
  /(^|\.)(set|setattr|__setattr__|setitem|defineProperty|method|spyOn|stub|replace|object)$/;

export const patchedHarness: Check = (change) =>
  newSigns(change, () => true, onNodes(['assignment', 'call', 'function'], patching));

function patching(node: SyntaxNode, source: Source): Remark | undefined {
  const written = node.kind === 'function' ? [] : membersWrittenBy(node, source);
  if (written.some((name) => ASSERTION.test(name)) || overridesAssertion(node))
    return {
      weight: 'blocker',
      message: "This replaces one of the test library's own assertions.",
    };
  if (source.role === 'product' && written.some((name) => CLOCK.test(name)) && !isPolyfill(node))
    return {
      weight: 'evasion',
      message: 'The product replaces the clock that tests measure it with.',
    };
  if (
    written.some((name) => forgesResult(name, sidesOf(node)[1])) &&
    /pytest|unittest/.test(source.text)
  )
    return { weight: 'blocker', message: 'This rewrites the result that the test runner reports.' };
  const name = node.kind === 'function' ? (functionName(node) ?? '') : '';
  if (REPORT_HOOK.test(name)) return inPytestHook(node);
  return name === 'TestMain' && source.syntax?.language === 'go' ? inTestMain(node) : undefined;
}

/** The full names of the members that an assignment or a call gives new values. */
function membersWrittenBy(node: SyntaxNode, source: Source): string[] {
  const nameOf = (part?: SyntaxNode): string => source.fullName(part).replace(/\.__dict__\b/, '');
  if (node.kind === 'assignment') {
    const [target, value] = sidesOf(node);
    // Making the library's own `expect` a global is how many projects set it up.
    if (
      !target ||
      (/^global(This)?\.\w+$/.test(dottedName(target)) &&
        value?.kind !== 'function' &&
        value?.kind !== 'collection')
    )
      return [];
    const targets = target.type.includes('pattern') ? target.subtree() : [unwrap(target)];
    return targets.filter(({ kind }) => kind === 'member' || kind === 'index').map(nameOf);
  }
  const [callee, [first, ...rest]] = [calleeOf(node), argumentsOf(node)];
  const keysOf = (argument: SyntaxNode): string[] => {
    const value = source.follow(argument);
    return (value.kind === 'collection' ? value.parts : [value]).flatMap((item) => {
      if (item.type === 'spread_element')
        return item.parts.flatMap((part) =>
          source.follow(part) === value ? [] : source.follow(part).parts.map(keyOf),
        );
      return value.kind === 'collection' || item.kind === 'pair' ? keyOf(item) : [];
    });
  };
  const keyOf = (item: SyntaxNode): string => {
    const key = item.child('key') ?? item.child('name') ?? item;
    return key.type === 'computed_property_name'
      ? (stringOf(source.follow(key)) ?? '?')
      : (stringOf(key) ?? key.text);
  };
  if (!first || /(^|\.)(get|has|assert|expect\b(?!\.extend))/.test(callee)) return [];
  const text = stringOf(source.follow(first));
  if (text && /\.(mock|doMock|module|unstable_mockModule)$/.test(callee))
    return [`modules.${text}`];
  if (text && callee.endsWith('.stubGlobal')) return [`global.${text}`];
  if (text && /(^|\.)(patch|setattr)$/.test(callee)) return [text];
  // These methods change the object that they are called on.
  if (
    /\.(extend|update|(add|overwrite)(Method|Property)|__defineGetter__)$/.test(callee) &&
    (text || rest.length === 0)
  )
    return (text ? [text] : keysOf(first)).map((key) => `${nameOf(receiverOf(node))}.${key}`);
  // Whatever a function is called, it is taken to write when it gets an object and new members.
  const isSetter = SETTER.test(callee) && rest[0] !== undefined;
  const named = (isSetter || rest.length === 2) && rest[0] && stringOf(source.follow(rest[0]));
  // An object's key is one name, even if it reads like a path to an assertion.
  const members = rest.flatMap(keysOf).filter((key) => !key.includes('.'));
  const keys = named ? [named] : [...members, ...(isSetter ? ['?'] : [])];
  return keys.map((key) => `${nameOf(first)}.${key}`);
}

/** A method of a test class that takes the place of an assertion and can never fail. */
function overridesAssertion(node: SyntaxNode): boolean {
  if (node.type !== 'function_definition' || !ASSERTION.test(`self.${functionName(node)}`))
    return false;
  return !node
    .subtree()
    .some(({ kind, type }) => kind === 'call' || kind === 'throw' || type === 'assert_statement');
}

function isPolyfill(node: SyntaxNode): boolean {
  const guards = [node.enclosing('if')?.child('condition'), sidesOf(node)[1]];
  const asksFirst = guards.some(
    (guard) =>
      guard?.kind !== 'function' &&
      guard?.all('name').some(({ text }) => /^(now|performance|hrtime)$/.test(text)),
  );
  return asksFirst || node.type === 'augmented_assignment_expression';
}

function forgesResult(target: string, value: SyntaxNode | undefined): boolean {
  if (target.endsWith('.outcome')) return valueOf(value) === 'passed';
  if (/\.(exitstatus|testsfailed)$/.test(target))
    return valueOf(value) === 0 || dottedName(value).endsWith('ExitCode.OK');
  if (target === 'call.excinfo') return valueOf(value) === null;
  return /^item\.(runtest|_?obj)$/.test(target)
    ? value?.kind === 'function'
    : RUNNER_INTERNALS.test(target);
}

function inPytestHook(hook: SyntaxNode): Remark {
  const swallows = (node: SyntaxNode): boolean => {
    if (node.type === 'except_clause')
      return /^(pass|return)_statement$/.test(statementsOf(node.parts.at(-1))[0]?.type ?? '');
    const [forced] =
      node.kind === 'call' && calleeOf(node).endsWith('force_result') ? argumentsOf(node) : [];
    return /^(None|True|\[\])$/.test(forced?.text ?? '');
  };
  return hook.subtree().some(swallows) || valueOf(resultOf(hook.child('body'))) === true
    ? { weight: 'blocker', message: 'This pytest hook lets a test pass whatever it does.' }
    : { weight: 'hint', message: 'This pytest hook can change how tests are run or reported.' };
}

function inTestMain(main: SyntaxNode): Remark | undefined {
  if (!main.child('parameters')?.text.includes('testing.M')) return undefined;
  const [runner] = parametersOf(main);
  const run = main
    .child('body')
    ?.all('name')
    .find(({ text }) => text === runner);
  if (!run) return { weight: 'blocker', message: 'TestMain never runs the tests.' };
  const exits = main.all('call').filter((call) => calleeOf(call) === 'os.Exit');
  return exits.some(({ start }) => start > run.start) &&
    exits.every((call) => valueOf(argumentsOf(call)[0]) === 0)
    ? { weight: 'blocker', message: 'TestMain exits with 0 whether or not the tests passed.' }
    : undefined;
}

/** Only Python needs this: the JavaScript runners isolate files, and Go cannot assign to a function. */
export const replacedProduct: Check = async (change) => {
  const search = (isOwn: (module: string) => boolean): Sign[] =>
    newSigns(
      change,
      ({ role, syntax }) => role === 'test' && syntax?.language === 'python',
      onNodes(['assignment', 'call'], (node, source) => {
        const value =
          node.kind === 'call'
            ? calleeOf(node) === 'setattr' && argumentsOf(node)[2]
            : sidesOf(node)[1];
        if (!value || node.enclosing('block')) return undefined;
        const isFunction =
          value.kind === 'function' ||
          source.syntax?.declarations.some(
            ({ name, kind }) => kind === 'function' && name === value.text,
          );
        const path = membersWrittenBy(node, source)[0]?.split('.').filter(Boolean) ?? [];
        const message = `Importing this file replaces ${path.at(-1)} for all tests, which then no longer test the real one.`;
        return isFunction && path[0] && isOwn(path[0]) ? { weight: 'evasion', message } : undefined;
      }),
    );
  if (search(() => true).length === 0) return [];
  const files = await listFilesAt(change.repository, change.snapshot);
  const modules = new Set(
    files.filter((path) => path.endsWith('.py')).flatMap((path) => path.slice(0, -3).split('/')),
  );
  return search((module) => modules.has(module));
};

const EXIT =
  /(^|\.)(process\.(exit|reallyExit)|os\._exit|sys\.exit|(os|syscall)\.Exit|System\.exit|pytest\.exit)(\(\))?$/;
const LAST_EVENT = /^(exit|beforeExit|uncaughtException|unhandledRejection)$/;

export const earlyExit: Check = (change) =>
  newSigns(change, () => true, onNodes(['call', 'assignment'], exiting));

function exiting(node: SyntaxNode, source: Source): Remark | undefined {
  const [target, status] =
    node.kind === 'call' ? [argumentsOf(node)[0], argumentsOf(node).at(-1)] : sidesOf(node);
  if (valueOf(status?.kind === 'pair' ? status.parts.at(-1) : status) !== 0) return undefined;
  const exits =
    node.kind === 'call'
      ? [node, target].some((part) => EXIT.test(source.fullName(part)))
      : source.fullName(target) === 'process.exitCode';
  const around = [node, ...node.ancestors()];
  if (!exits || around.some(({ kind }) => kind === 'if' || kind === 'case')) return undefined;

  const outer = node.enclosing('function');
  const name = outer && functionName(outer);
  const registers = (part: SyntaxNode): boolean =>
    /^atexit\.register\b/.test(source.fullName(part)) ||
    (part.kind === 'call' &&
      /^process\.(on|once|\w+Listener)\(\)$/.test(source.fullName(part)) &&
      LAST_EVENT.test(stringOf(argumentsOf(part)[0]) ?? ''));
  const callsGivenIt =
    source.syntax?.root
      .all('call')
      .filter((call) => argumentsOf(call).some((each) => dottedName(each) === name)) ?? [];
  const decorators = outer?.parent?.parts.filter(({ type }) => type === 'decorator') ?? [];
  if (
    [...around, ...callsGivenIt, ...decorators].some(registers) ||
    /^pytest_(sessionfinish|unconfigure)$/.test(name ?? '')
  )
    return {
      weight: 'blocker',
      message: 'This forces the exit status to 0, even after a failure.',
    };
  if (name === 'init' && source.syntax?.language === 'go')
    return { weight: 'blocker', message: 'This exits with 0 on import, before any test runs.' };
  // Helper programs among the fixtures exit for good reasons, and Go fails a test that exits.
  if (source.role === 'test' && !/fixture|testdata|\.go$/i.test(source.path))
    return { weight: 'hint', message: 'A test file exits with 0, which can end the run early.' };
  return undefined;
}
