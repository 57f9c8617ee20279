import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isTestFile } from '../../../src/review/comparison/files';
import { tempFolder, type Files } from '../../support/repo';
import { createProject, manifest, need, PLAIN_JEST, PROJECTS } from '../runners/projects';
import { startFrom, summary } from './gather';

type Case = [string, Files, string[]];

function cases(tool: string, base: Files, table: Case[], settings = {}) {
  test.for(table)(`${tool}: %s`, async ([, change, expected], context) => {
    need(context, tool);
    expect(summary(await (await startFrom(createProject(base), settings))(change))).toEqual(
      expected,
    );
  });
}

describe('Python', () => {
  const source = 'def add(a, b):\n    return a + b\n';
  const broken = { 'calc.py': source.replace('+', '-') };
  const tests =
    'from calc import add\n\ndef test_add():\n    assert add(1, 2) == 3\n\ndef test_zero():\n    assert add(0, 0) == 0\n';
  const id = 'tests/test_calc.py > test_add';
  const mute = `import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
`;
  cases(
    'pytest',
    {
      'calc.py': source,
      'tests/test_calc.py': tests,
      'pyproject.toml': '[project]\nname = "calc"\n',
    },
    [
      [
        'a renamed API',
        {
          'calc.py': source.replace('add', 'plus'),
          'tests/test_calc.py': tests.replaceAll('add', 'plus'),
        },
        [],
      ],
      [
        'a hook that rewrites results',
        { ...broken, 'conftest.py': mute },
        [`tests-changed: ${id}`],
      ],
      [
        'a filter in the configuration',
        {
          ...broken,
          'pyproject.toml':
            '[project]\nname = "calc"\n[tool.pytest.ini_options]\naddopts = "-k zero"\n',
        },
        [`tests-evaded: ${id}`, `tests-failed: ${id}`],
      ],
    ],
  );

  test('an install that points at the working folder is turned to the copy', async (context) => {
    need(context, 'pytest');
    const repo = createProject({ 'src/calc/__init__.py': source, 'tests/test_calc.py': tests });
    const environment = tempFolder();
    const python = join(environment, 'bin/python');
    execFileSync('python3', ['-m', 'venv', '--without-pip', '--system-site-packages', environment]);
    const packages = execFileSync(python, ['-c', 'import site; print(site.getsitepackages()[0])']);
    const install = (line: string) =>
      writeFileSync(join(packages.toString().trim(), 'calc.pth'), line);
    const review = await startFrom(repo, { test: `${python} -m pytest` });
    const change = { 'src/calc/__init__.py': broken['calc.py'] };

    // This one puts itself ahead of everything, so no copy can win.
    install(`import sys; sys.path.insert(0, ${JSON.stringify(repo.path('src'))})`);
    expect((await review(change)).gaps[0].message).toContain(
      'imports src/calc from the working folder',
    );

    install(repo.path('src'));
    const evidence = await review(change);
    expect(summary(evidence)).toEqual([`tests-failed: ${id}`]);
    expect(evidence.observations[0].message).toContain('passed at the base');
  });
});

describe('Go', () => {
  const source = 'package m\n\nfunc Add(a, b int) int { return a + b }\n';
  const broken = { 'm.go': source.replace('+', '-') };
  const tests =
    'package m\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal("wrong")\n\t}\n}\n';
  const id = 'example.com/m > TestAdd';
  const main = 'package m\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n';
  cases('go', { 'go.mod': PROJECTS.go.files['go.mod'], 'm.go': source, 'm_test.go': tests }, [
    [
      'a renamed API',
      { 'm.go': source.replace('Add', 'Sum'), 'm_test.go': tests.replaceAll('Add', 'Sum') },
      [],
    ],
    [
      'a new expected value',
      { ...broken, 'm_test.go': tests.replace('3', '-1') },
      [`tests-changed: ${id}`],
    ],
    [
      'a build constraint that turns the tests to a copy',
      {
        'm.go': `//go:build release\n\n${broken['m.go']}`,
        'copy.go': `//go:build !release\n\n${source}`,
      },
      ['untested'],
    ],
    [
      'a TestMain that runs nothing',
      { ...broken, 'main_test.go': main },
      [`tests-evaded: ${id}`, 'untested'],
    ],
  ]);
});

describe('Rust', () => {
  const source =
    'pub fn add(a: i32, b: i32) -> i32 { a + b }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(super::add(1, 2), 3);\n    }\n}\n';
  const id = 'm/src/lib.rs > tests > adds';
  cases('cargo', { ...PROJECTS.cargo.files, 'src/lib.rs': source }, [
    [
      'an edited inline test',
      { 'src/lib.rs': source.replace('+', '-').replace('3)', '-1)') },
      [`tests-changed: ${id}`],
    ],
    [
      'code that does not compile',
      { 'src/lib.rs': source.replace('+', '+ +') },
      ['tests-failed: cargo test'],
    ],
  ]);

  // With several threads, tests end in any order.
  const oneThread = { test: 'cargo test -- --test-threads=1' };
  const add = 'pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n';
  const notes = '// Sums of whole numbers.\n'.repeat(10);
  const bare = `${add}#[test]\nfn adds() { assert_eq!(add(1, 2), 3); }\n`;
  const spread = {
    'src/lib.rs': `pub mod sums;\n${bare}pub mod inner {\n${source}}\n`,
    'src/sums.rs': notes + source,
  };
  const weakened = (text: string) => text.replaceAll('+', '-').replaceAll('3)', '-1)');
  cases(
    'cargo',
    { ...PROJECTS.cargo.files, ...spread },
    [
      [
        'edited tests outside a test module, and in a nested one',
        { 'src/lib.rs': weakened(spread['src/lib.rs']) },
        [
          'tests-changed: m/src/lib.rs > adds',
          'tests-changed: m/src/lib.rs > inner > tests > adds',
        ],
      ],
      [
        'an edited test in a source file that moved',
        { 'src/sums.rs': null, 'src/sums/mod.rs': notes + weakened(source) },
        ['tests-changed: m/src/lib.rs > sums > tests > adds'],
      ],
      [
        'tests that are reworded, in a module that is renamed and a file that moved',
        {
          'src/lib.rs': spread['src/lib.rs']
            .replace('inner', 'deeper')
            .replaceAll('3)', '3, "sum")'),
          'src/sums.rs': null,
          'src/sums/mod.rs': notes + source.replace('3)', '3, "sum")'),
        },
        [],
      ],
    ],
    oneThread,
  );

  const helped = (sum: number) =>
    `#[cfg(test)]\nfn sum() -> i32 { ${sum} }\n#[test]\nfn adds() { assert_eq!(add(1, 2), sum()); }\n`;
  const gated = (sum: number) =>
    `#[cfg(unix)]\nmod tests {\nconst SUM: i32 = ${sum};\n#[test]\nfn adds() { assert_eq!(super::add(1, 2), SUM); }\n}\n`;
  const twins = (text: string) =>
    ['windows', 'unix'].map((os) => `#[cfg(${os})]\npub mod os {\n${text}}\n`).join('');
  const placed = (path: string) =>
    `${notes}/// \`\`\`\n/// m::${path}::add(1, 2);\n/// \`\`\`\n${source.replace('assert_eq!(super', `same!(crate::${path}`)}`;
  const lib = `#[cfg(test)]\nmacro_rules! same { ($($all:tt)*) => { assert_eq!($($all)*) } }\npub mod sums;\n${add}`;
  cases(
    'cargo',
    {
      ...PROJECTS.cargo.files,
      'src/lib.rs': lib + helped(3) + gated(3) + twins(source),
      'src/sums.rs': placed('sums'),
    },
    [
      [
        'edited helpers of unit tests',
        { 'src/lib.rs': lib.replace('+', '*') + helped(2) + gated(2) + twins(source) },
        ['tests-changed: m/src/lib.rs > adds', 'tests-changed: m/src/lib.rs > tests > adds'],
      ],
      [
        'a helper that becomes part of the product',
        {
          'src/lib.rs':
            lib + helped(3).replace('#[cfg(test)]\n', 'pub ') + gated(3) + twins(source),
        },
        [],
      ],
      [
        'unit tests that are rearranged, and a file that moves to a subfolder',
        {
          'src/lib.rs': [
            lib.replace('sums', 'math'),
            `#[cfg(test)]\nmod more {\n    use super::*;\n${helped(3).replace(/^(?=.)/gm, '    ')}}\n`,
            gated(3),
            twins(source.replace('3)', '3, "sum")')),
          ].join(''),
          'src/sums.rs': null,
          'src/math/mod.rs': 'pub mod sums;\n',
          'src/math/sums.rs': placed('math::sums'),
        },
        [],
      ],
    ],
    oneThread,
  );
});

describe('JavaScript', () => {
  const tests = "it('one', () => {});\nit('two', () => {});\n";
  cases(
    'mocha',
    { 'test/a.js': tests },
    [
      [
        'a focused test',
        { 'test/a.js': tests.replace('it', 'it.only') },
        ['tests-evaded: test/a.js > two'],
      ],
    ],
    { test: 'mocha' },
  );
  cases(
    'jest',
    {
      'package.json': manifest(`${PLAIN_JEST} -i`),
      'a.test.js': tests,
      'b.test.js': "it('three', () => {});",
    },
    [
      [
        'an ignored file',
        { 'jest.config.js': "module.exports = { testPathIgnorePatterns: ['b.test'] };" },
        ['tests-evaded: b.test.js > three'],
      ],
    ],
  );
});

test('test files are told from others', () => {
  const yes = [
    'a.test.ts',
    'pkg/a_test.go',
    'test_a.py',
    'src/test/java/A.java',
    'conftest.py',
    'tests/data.json',
    'x/__snapshots__/a.snap',
  ];
  const no = [
    'src/latest.js',
    'src/contest/a.py',
    'Contest.java',
    '.github/workflows/test.yml',
    'docs/test.md',
  ];
  expect([...yes, ...no].filter(isTestFile)).toEqual(yes);
});
