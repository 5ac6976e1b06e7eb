/** Names the file in which the suite leaves its results for the runner. */
export const REPORT_VARIABLE = 'SQUASHLINE_SUITE_REPORT';

export interface CaseResult {
  name: string;
  error?: string;
}
