import type { VNode } from 'preact';
import type { CarriedFile } from '../../src/conversation/cuts';
import { formatTokens, plural } from '../../src/conversation/format';
import { meaningOf } from '../../src/conversation/meanings';
import { Section, Tokens } from '../controls/parts';

export function CarriedFiles({ files = [] }: { files?: CarriedFile[] }): VNode | null {
  if (files.length === 0) return null;
  const total = files.reduce((sum, { tokens }) => sum + tokens, 0);
  return (
    <Section title="Still in use" note={`${plural(files.length, 'file')} · ${formatTokens(total)} tokens`} open>
      {files.map(({ path, tokens }) => (
        <div class="line">
          <span class="ellipsis" title={path}>
            {path}
          </span>
          <span class="figures">
            <Tokens count={tokens} estimated />
          </span>
        </div>
      ))}
      <div class="muted small" title={meaningOf('ledger')}>
        Their content comes along in the ledger, so the agent still has it.
      </div>
    </Section>
  );
}
