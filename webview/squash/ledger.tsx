import type { VNode } from 'preact';
import { plural } from '../../src/conversation/format';
import { Section, Verbatim } from '../controls/parts';

export function Ledger({ prompts, ledger }: { prompts: string[]; ledger: string }): VNode | null {
  if (prompts.length === 0 && !ledger) return null;
  return (
    <Section title="Ledger" note={prompts.length > 0 ? `${plural(prompts.length, 'prompt')} kept` : 'copied by code'}>
      {prompts.length > 0 && <Verbatim label="Your prompts, as they are sent">{prompts.join('\n\n')}</Verbatim>}
      {ledger && <Verbatim label="Ledger">{ledger}</Verbatim>}
    </Section>
  );
}
