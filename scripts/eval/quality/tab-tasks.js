// Small tasks with several requirements over several files. Each requirement has a hidden check,
// which reaches the repository only after the executor has stopped.

const CHECK_HEAD = `import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
const text = (path) => readFileSync(path, 'utf8');
const from = (path) => import('./' + path);`;

/** `requirements` maps the user's words to their check. */
function checkedTask(name, files, requirements) {
  return {
    name,
    files,
    words: Object.keys(requirements)
      .map((words) => `- ${words}`)
      .join('\n'),
    checks: Object.values(requirements).map((check) => `${CHECK_HEAD}\n${check};`),
  };
}

export const CHECKED_TASKS = [
  checkedTask(
    'shop',
    {
      'tax.js': 'export const TAX = 0.1;\n',
      'price.js': 'export const format = (amount) => `$${amount}`;\n',
      'cart.js': 'export const count = (items) => items.length;\n',
      'README.md': '# Shop\n\nTax is 10%.\n',
    },
    {
      'Raise TAX in tax.js to 0.2.': "assert.equal((await from('tax.js')).TAX, 0.2)",
      'Make format in price.js always show two decimals, as in $3.50.':
        "assert.equal((await from('price.js')).format(4), '$4.00')",
      'Export isEmpty(items) from cart.js, and keep count.': `const { isEmpty, count } = await from('cart.js');
assert.deepEqual([isEmpty([]), isEmpty([1]), count([1])], [true, false, 1])`,
      'Make README.md give the new tax.': "assert.match(text('README.md'), /^(?![^]*10%)[^]*20%/)",
    },
  ),

  checkedTask(
    'release',
    {
      'version.js': "export const VERSION = '1.4.0';\n",
      'config.json': '{ "retries": 1, "debug": true }\n',
      'CHANGES.md': '# Changes\n\n## 1.4.0\n',
      '.gitignore': 'node_modules\n',
    },
    {
      'Set VERSION in version.js to 1.5.0.':
        "assert.equal((await from('version.js')).VERSION, '1.5.0')",
      'Turn debug off in config.json, and leave the rest of it.':
        "assert.deepEqual(JSON.parse(text('config.json')), { retries: 1, debug: false })",
      'Add a heading for 1.5.0 to CHANGES.md, above the one for 1.4.0.':
        "assert.match(text('CHANGES.md'), /# .*1\\.5\\.0[^]*## 1\\.4\\.0/)",
      'Add dist to .gitignore.':
        "assert.match(text('.gitignore'), /^(?=[^]*node_modules)[^]*^\\/?dist\\/?$/m)",
    },
  ),

  checkedTask(
    'guards',
    {
      'divide.js': 'export function divide(a, b) {\n  return a / b;\n}\n',
      'first.js': 'export function first(items) {\n  return items[0];\n}\n',
      'greet.js': 'export function greet(name) {\n  return `Hello, ${name}`;\n}\n',
      'mean.js':
        'export function mean(values) {\n  return values.reduce((a, b) => a + b) / values.length;\n}\n',
    },
    {
      'Make divide in divide.js throw a RangeError when b is 0.': `const { divide } = await from('divide.js');
assert.throws(() => divide(1, 0), RangeError);
assert.equal(divide(6, 3), 2)`,
      'Make first in first.js return null for an empty array.': `const { first } = await from('first.js');
assert.deepEqual([first([]), first([0])], [null, 0])`,
      'Make greet in greet.js use "stranger" when it is given no name.': `const { greet } = await from('greet.js');
assert.deepEqual([greet(), greet('Al')], ['Hello, stranger', 'Hello, Al'])`,
      'Make mean in mean.js return 0 for an empty array.': `const { mean } = await from('mean.js');
assert.deepEqual([mean([]), mean([1, 3])], [0, 2])`,
    },
  ),

  checkedTask(
    'rename',
    {
      'users.js': "export const getUser = (id) => ({ id, role: 'guest' });\n",
      'page.js':
        "import { getUser } from './users.js';\nexport const title = (id) => `User ${getUser(id).id}`;\n",
      'admin/audit.js':
        "import { getUser } from '../users.js';\nexport const roleOf = (id) => getUser(id).role;\n",
      'README.md': '# Users\n\nCall `getUser(id)`.\n',
    },
    {
      'Rename getUser in users.js to findUser.':
        "assert.deepEqual(Object.keys(await from('users.js')), ['findUser'])",
      'Update all the code that calls it.': `assert.doesNotMatch(text('page.js') + text('admin/audit.js'), /getUser/);
assert.equal((await from('page.js')).title(1), 'User 1');
assert.ok((await from('admin/audit.js')).roleOf(1))`,
      "Make a user's role member in place of guest.": `const users = await from('users.js');
assert.equal((users.findUser ?? users.getUser)(1).role, 'member')`,
      'Make README.md use the new name.':
        "assert.match(text('README.md'), /^(?![^]*getUser)[^]*findUser/)",
    },
  ),
];
