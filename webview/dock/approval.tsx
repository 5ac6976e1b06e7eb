import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { visible } from '../../src/conversation/format';
import type { Decision } from '../../src/protocol';
import type { Approval } from '../../src/views';
import { PlanCard } from '../agenda/plan-card';
import { QuestionCard } from '../agenda/question-card';
import { Icon, Link, Message, Verbatim } from '../controls/parts';
import { Button, TextField } from '../controls/toolkit';
import { Markdown } from '../markdown/markdown';
import { useStore } from '../state/hooks';

const QUESTIONS: Record<string, string> = {
  bash: 'Run this command?',
  background: 'Run this in the background?',
  mcp_find: 'Start this MCP server?',
  mcp_call: 'Call this MCP tool?',
  spend: 'Keep spending?',
  folder: 'Go on in this folder?',
};

export function ApprovalCard({ approval }: { approval: Approval }): VNode {
  const { id, tool, subject, questions } = approval;
  if (questions) return <QuestionCard id={id} questions={questions} remark={approval.remark} />;
  return tool === 'plan' ? <PlanCard id={id} proposed={subject} /> : <CallCard approval={approval} />;
}

function CallCard({ approval }: { approval: Approval }): VNode {
  const store = useStore();
  const [reason, setReason] = useState('');
  const { id, tool, subject, remark, always, change } = approval;
  const decide = (decision: Decision): void => {
    store.post({ type: 'decide', id, decision });
    store.wantsFocus.value = 'composer';
  };
  const deny = (): void => decide({ allow: false, ...(reason.trim() && { reason: reason.trim() }) });
  const type = (text: string): void => {
    setReason(text);
    if (change) store.post({ type: 'typedReason', id, reason: text.trim() });
  };
  // Only a call can be denied with a word to the agent.
  const isCall = tool !== 'spend' && tool !== 'folder';
  const lines = subject.split('\n').length;
  return (
    <section class="bar approval" aria-label="Approval">
      <div class="line">
        <Icon name="shield" />
        <span class="heading ellipsis">
          {change ? 'Allow this edit?' : (QUESTIONS[approval.background ? 'background' : tool] ?? `Allow ${tool}?`)}
        </span>
        {lines > 1 && <span class="figures">{lines} lines</span>}
        {change?.added !== undefined && (
          <span class="figures">
            <span class="added">+{change.added}</span> <span class="removed">−{change.removed ?? 0}</span>
          </span>
        )}
      </div>
      {approval.subagent && (
        <div class="muted small ellipsis" title={approval.subagent}>
          Asked by the subagent “{approval.subagent}”
        </div>
      )}
      {remark && (
        <div class="remark" role="group" aria-label="What Claude said" tabIndex={0}>
          <Markdown text={remark} />
        </div>
      )}
      {tool === 'spend' ? <div>{subject}</div> : <Verbatim label="What would be allowed">{visible(subject)}</Verbatim>}
      {approval.reason && <Message level="warning">{withoutSubject(approval.reason, subject)}</Message>}
      {always && (
        <div class="always">
          <Link title="In this workspace, until you revoke it" onClick={() => decide({ allow: true, always: true })}>
            Always allow {always.map((rule, index) => [index > 0 && ', ', <code>{visible(rule)}</code>])}
          </Link>
        </div>
      )}
      {isCall && (
        <TextField
          label="Reason for denying"
          placeholder="Reason, if you deny"
          value={reason}
          onInput={type}
          onEnter={() => reason.trim() && deny()}
        />
      )}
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

/** A long path is shown once. */
function withoutSubject(reason: string, subject: string): string {
  return reason.startsWith(`${subject} `) ? `It${reason.slice(subject.length)}` : reason;
}
