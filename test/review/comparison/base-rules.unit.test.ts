import { describe, expect, test } from 'vitest';
import { withBaseTestSettings } from '../../../src/review/comparison/base-rules';

describe("a build file gets the base's test settings and keeps the rest", () => {
  const surefire = (inside: string) =>
    `<plugin><artifactId>maven-surefire-plugin</artifactId>${inside}</plugin>`;
  const pom = (plugin: string, more = '') =>
    `<project>${more}<plugins><plugin>other</plugin>${plugin}</plugins></project>`;
  const gradle = (inside: string, more = '') =>
    `dependencies {\n  testImplementation 'a'${more}\n}\ntasks.named('test') {\n  ${inside}\n}\n`;
  test.for([
    [
      'pom.xml',
      pom(surefire('')),
      pom(surefire('<excludes/>'), '<dep/>'),
      pom(surefire(''), '<dep/>'),
    ],
    ['pom.xml', pom(''), pom('', '<maven.test.skip>true</maven.test.skip>'), pom('')],
    ['pom.xml', pom(surefire('')), pom(surefire(''), '<dep/>'), undefined],
    ['build.gradle', gradle('a()'), gradle('filter { b }', ", 'b'"), gradle('a()', ", 'b'")],
    ['build.gradle', gradle('a()'), `${gradle('a()')}test.enabled = false\n`, gradle('a()')],
    ['build.gradle', gradle('a()'), gradle('a()', ", 'b'"), undefined],
  ])('%s, case %#', ([name, before, after, expected]) => {
    expect(withBaseTestSettings(name!, before!, after!)).toBe(expected);
  });
});
