export interface Diagnosis {
  check: 'git' | 'tests' | 'agent' | 'model' | 'tools' | 'context' | 'sandbox';
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  message: string;
}
