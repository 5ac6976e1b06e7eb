import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Approval, Decision } from '../../src/protocol';
import { Icon, Link, Message, Verbatim } from '../controls/parts';
import { Button, TextField } from '../controls/toolkit';
import { useStore } from '../state/hooks';

const QUESTIONS: Record<string, string> = { bash: 'Run this command?', spend: 'Keep spending?' };

/** Shows as escapes the characters that could hide or reorder part of a command. */
function visible(subject: string): string {
  return subject.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`);
}

export function ApprovalCard({ approval }: { approval: Approval }): VNode {
  const store = useStore();
  const [reason, setReason] = useState('');
  const { id, tool, subject, always, change } = approval;
  const decide = (decision: Decision): void => {
    store.post({ type: 'decide', id, decision });
    store.wantsFocus.value = 'composer';
  };
  const deny = (): void => decide({ allow: false, ...(reason.trim() && { reason: reason.trim() }) });
  const lines = subject.split('\n').length;
  return (
    <section class="bar approval" aria-label="Approval">
      <div class="line">
        <Icon name="shield" />
        <span class="heading ellipsis">{change ? 'Allow this edit?' : (QUESTIONS[tool] ?? `Allow ${tool}?`)}</span>
        {lines > 1 && <span class="figures">{lines} lines</span>}
        {change?.added !== undefined && (
          <span class="figures">
            <span class="added">+{change.added}</span> <span class="removed">−{change.removed ?? 0}</span>
          </span>
        )}
      </div>
      <Verbatim label="What would be allowed">{visible(subject)}</Verbatim>
      {approval.reason && <Message level="warning">{approval.reason}</Message>}
      {always && (
        <div>
          <Link title="In this workspace, until you revoke it" onClick={() => decide({ allow: true, always: true })}>
            Always allow <code>{visible(always.join(', '))}</code>
          </Link>
        </div>
      )}
      <TextField
        label="Reason for denying"
        placeholder="Reason, if you deny"
        value={reason}
        onInput={setReason}
        onEnter={() => reason.trim() && deny()}
      />
      {/* Last, so that Allow is in the same place for every question. */}
      <div class="buttons">
        <Button onClick={() => decide({ allow: true })}>Allow</Button>
        {change && (
          <Button secondary onClick={() => store.post({ type: 'showDiff', id })}>
            Show Diff
          </Button>
        )}
        <Button secondary onClick={deny}>
          Deny
        </Button>
      </div>
    </section>
  );
}
