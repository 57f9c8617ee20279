import { describe, expect, test } from 'vitest';
import { ImportGraph } from '../../src/syntax/import-graph';
import { referencesIn } from '../../src/syntax/import-graph/references';

type Files = Record<string, string>;

async function graphOf(files: Files) {
  const references = new Map();
  for (const [path, text] of Object.entries(files)) {
    if (!/\.(json|mod|toml)$/.test(path)) references.set(path, await referencesIn(path, text));
  }
  const manifests = new Map(Object.entries(files).filter(([path]) => !references.has(path)));
  return new ImportGraph({ files: new Set(Object.keys(files)), manifests }, references);
}

const empty = (paths: string): Files =>
  Object.fromEntries(paths.split(/\s+/).map((path) => [path, '']));

/** Each row is a file that is added to the project, its text, and what it then imports. */
function importsIn(project: Files, rows: [path: string, text: string, expected: string][]) {
  test.for(rows)('%s: %j', async ([path, text, expected]) => {
    const graph = await graphOf({ ...project, [path]: text });
    expect(graph.importsOf(path).toSorted().join(' ')).toBe(expected);
  });
}

describe('JavaScript and TypeScript', () => {
  const project = {
    ...empty(`src/a.ts src/view.tsx src/lib/index.js src/data.json src/db/node.js src/db/web.js
      src/parts/x.js ui/src/index.ts ui/src/button.ts old/main.js old/extra.js app/src/store.ts`),
    'package.json': JSON.stringify({
      name: 'shop',
      exports: './src/a.ts',
      imports: {
        '#db': { node: './src/db/node.js', default: './src/db/web.js' },
        '#parts/*': './src/parts/*.js',
        '#old': 'old',
      },
    }),
    'ui/package.json': JSON.stringify({
      name: '@shop/ui',
      exports: {
        '.': { types: './dist/index.d.ts', import: './dist/esm/index.js' },
        './*': './dist/*.js',
      },
    }),
    'old/package.json': '{ "name": "old", "main": "main" }',
    'broken/package.json': '{ "name": 3, "exports": null',
    'tsconfig.base.json':
      '{ // shared\n"compilerOptions": { "paths": { "@/*": ["app/src/*"], } } }',
    'app/tsconfig.json': '{ "extends": ["../tsconfig.base", "./tsconfig.json"] }',
    'web/jsconfig.json': '{ "compilerOptions": { "baseUrl": "../src" } }',
  };
  importsIn(project, [
    ['src/x.ts', "import './a.js';\nexport * from './view.js';", 'src/a.ts src/view.tsx'],
    ['src/x.js', "let a;\nconst b = import(/* Why. */ './a.js');", 'src/a.ts'],
    ['src/x.js', "let a;\nconst b = require\n('./a.js');\nconst c = 'require it';", 'src/a.ts'],
    [
      'src/x.js',
      "require('./lib');\n\nlet a;\n\nf(() => import('./data.json'));",
      'src/data.json src/lib/index.js',
    ],
    ['src/x.js', "let a;\nconst all = { ...require('./lib') };", 'src/lib/index.js'],
    ['src/x.ts', "let a;\r\nexport * from './a'\r\nconst b = 1;", 'src/a.ts'],
    ['src/x.js', 'let a;export{b}from"./lib";f()', 'src/lib/index.js'],
    ['src/x.ts', "export * from './a' // All of it.", 'src/a.ts'],
    ['src/x.ts', "import {\na,\n\nb } from './a';\n\nf();", 'src/a.ts'],
    ['src/x.js', "// require('./a')\nconst text = \"import './lib'\";\nrequire('fs');", ''],
    ['src/x.js', "import '#db'; import '#parts/x';", 'src/db/node.js src/db/web.js src/parts/x.js'],
    ['src/x.js', "import '#old'; import 'old/extra';", 'old/extra.js old/main.js'],
    [
      'src/x.js',
      "import '@shop/ui'; import '@shop/ui/button';",
      'ui/src/button.ts ui/src/index.ts',
    ],
    ['test/x.js', "import 'shop';", 'src/a.ts'],
    ['old/test/x.js', "require('..');", 'old/main.js'],
    ['test/x.js', "require('../dist/a.js');", 'src/a.ts'],
    ['app/x.ts', "import '@/store';", 'app/src/store.ts'],
    ['src/x.ts', "import '@/store';", ''],
    ['web/x.js', "import 'parts/x';", 'src/parts/x.js'],
  ]);
});

describe('Python', () => {
  const [shop, cart] = ['src/shop/__init__.py', 'src/shop/cart.py'];
  const project = empty(`${shop} ${cart} src/shop/json.py src/space/tax.py tools/gen.py
    libs/pay/src/pay/__init__.py tests/conftest.py tests/helpers.py`);
  importsIn(project, [
    ['app.py', 'import os, shop.cart as c', `${shop} ${cart}`],
    ['app.py', 'from shop import (  # (a)\r\n    total,\r\n    cart,\r\n)', `${shop} ${cart}`],
    ['app.py', 'from shop import total, \\\n    cart', `${shop} ${cart}`],
    ['app.py', 'def f():\n    try: from space import tax\n    except: pass', 'src/space/tax.py'],
    ['app.py', 'importlib.import_module("pay")', 'libs/pay/src/pay/__init__.py'],
    [
      'app.py',
      '"""\n>>> import shop\nimport the goods, if any\n"""\n# import shop\nimport tools.gen',
      'tools/gen.py',
    ],
    ['app.py', 'import gen', ''],
    ['app.py', 'from shop import (total as t,\n    cart as c)', `${shop} ${cart}`],
    ['app.py', 'from shop import (total,  # cart\n)\nreimport = "import shop.cart"', shop],
    ['src/shop/x.py', 'import json', ''],
    ['src/shop/x.py', 'from . import cart', `${shop} ${cart}`],
    ['src/shop/sub/x.py', 'from ..cart import *', `${shop} ${cart}`],
    ['tests/test_x.py', 'import helpers, gen', 'tests/conftest.py tests/helpers.py tools/gen.py'],
  ]);
});

describe('Go', () => {
  const project = {
    ...empty('root.go cart/a.go cart/a_test.go tools/gen/gen.go'),
    'go.mod': 'module example.com/shop/v2 // the shop\n',
    'tools/go.mod': 'module example.com/tools\n',
  };
  importsIn(project, [
    [
      'cmd/m.go',
      'package m\n\nimport (\n"fmt"\n\nc "example.com/shop/v2/cart"\n)\n\nfunc f() {}',
      'cart/a.go',
    ],
    [
      'cmd/m.go',
      'package m\nimport "example.com/shop/v2"\nimport _ "example.com/tools/gen"',
      'root.go tools/gen/gen.go',
    ],
    ['cmd/m.go', 'package m\nimport "example.com/other/cart"', ''],
    ['cart/b.go', 'package cart', 'cart/a.go'],
    ['cart/b_test.go', 'package cart', 'cart/a.go cart/a_test.go'],
  ]);
});

describe('Rust', () => {
  const project = {
    ...empty(
      'src/lib.rs src/cart.rs src/cart/line.rs src/tax/mod.rs tests/common/mod.rs pay/src/lib.rs',
    ),
    'Cargo.toml': '[package]\nname = "my-shop"\n',
    'pay/Cargo.toml': '[package]\nname = "pay-core"\n\n[lib]\nname = "pay"\n',
  };
  importsIn(project, [
    ['src/lib.rs', 'mod cart;\npub mod tax;\nuse std::fmt;', 'src/cart.rs src/tax/mod.rs'],
    ['src/cart.rs', 'mod line;', 'src/cart/line.rs'],
    ['src/x.rs', 'use crate::{cart::line::Line, tax};', 'src/cart/line.rs src/tax/mod.rs'],
    ['src/cart/line.rs', 'use super::Cart;', 'src/cart.rs'],
    ['src/x.rs', 'fn f() { crate::tax::rate(); pay::charge() }', 'pay/src/lib.rs src/tax/mod.rs'],
    ['tests/x.rs', 'mod common;\nuse my_shop::cart::*;', 'src/cart.rs tests/common/mod.rs'],
  ]);
});

describe('Java', () => {
  const [main, tests] = ['src/main/java/shop', 'src/test/java/shop'];
  const [cart, tax] = [`${main}/Cart.java`, `${main}/tax/Rate.java`];
  const project = empty(
    `${cart} ${tax} ${main}/Unused.java ${main}/tax/Cart.java ${tests}/Help.java`,
  );
  importsIn(project, [
    [
      `${tests}/T.java`,
      'package shop;\n\nclass T { Cart c = Help.cart(); }',
      `${cart} ${tests}/Help.java`,
    ],
    [`${main}/A.java`, 'package shop;\n\n/** See Help. */ class A {}', ''],
    ['app/A.java', 'package app;\nimport shop.Cart.Line;\n\nclass A {}', cart],
    ['app/A.java', 'package app;\nimport static shop.tax.Rate.of;\n\nclass A {}', tax],
    ['app/A.java', 'package app;\nimport shop.tax.*;\n\nclass A { Rate rate; }', tax],
  ]);
});

describe('the graph', () => {
  const files = {
    'index.js': "import './a.js';",
    'a.js': "import './b.js';",
    'b.js': "import './a.js';",
    'cli.js': "import './test/shared.js';",
    'test/shared.js': '',
    'utils/expected.json': '',
    'utils/helper.js': "import './expected.json';",
    'test/a.test.js': "import '../index.js'; import '../utils/helper.js'; import './shared.js';",
  };

  test('finds indirect importers, through a cycle', async () => {
    expect((await graphOf(files)).dependentsOf(['b.js'])).toEqual(
      new Set(['b.js', 'a.js', 'index.js', 'test/a.test.js']),
    );
  });

  test('takes a file that it cannot read to import anything', async () => {
    const graph = await graphOf({ ...files, 'A.vue': '', 'c.js': "import './A.vue';" });
    expect(graph.unread).toEqual(['A.vue']);
    expect(graph.dependentsOf(['cli.js'])).toEqual(new Set(['cli.js', 'A.vue', 'c.js']));
  });

  test('knows the files that a package offers', async () => {
    const manifest = JSON.stringify({ main: 'index.js', bin: { tool: './cli.js' } });
    const graph = await graphOf({ ...files, 'package.json': manifest });
    expect(graph.entryPoints).toEqual(['index.js', 'cli.js']);
  });
});
