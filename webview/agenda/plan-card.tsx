import './agenda.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Action, Icon, Link } from '../controls/parts';
import { Button, TextField } from '../controls/toolkit';
import { Markdown } from '../markdown/markdown';
import { useStore } from '../state/hooks';
import { useAnswerDraft } from './answer-draft';

export function PlanCard({ id, proposed }: { id: string; proposed: string }): VNode {
  const store = useStore();
  const { draft, setDraft, decide } = useAnswerDraft(id, { plan: proposed, reason: '', isEditing: false }, (typed) =>
    [typed.reason.trim(), typed.plan.trim() !== proposed && typed.plan.trim()].filter(Boolean).join('\n\n'),
  );
  const { plan, reason, isEditing } = draft;
  const field = useRef<HTMLTextAreaElement>(null);
  const isEdited = plan.trim() !== proposed;
  const wasEditing = useRef(isEditing);
  useLayoutEffect(() => {
    if (isEditing && !wasEditing.current) field.current?.focus();
    wasEditing.current = isEditing;
  }, [isEditing]);
  const approve = (how?: { acceptEdits: true } | { handOff: true }): void => {
    if (plan.trim()) decide({ allow: true, ...(isEdited && { plan }), ...how });
  };
  const toggle = (): void => setDraft({ ...draft, isEditing: !isEditing });
  const turnDown = (): void => decide({ allow: false, ...(reason.trim() && { reason: reason.trim() }) });
  return (
    <section class="bar approval consulting" aria-label="Plan">
      <div class="line">
        <Icon name="tasklist" />
        <span class="heading ellipsis spacer">{isEdited ? 'Approve as edited?' : 'Approve this plan?'}</span>
        {isEdited && (
          <Action icon="discard" label="Discard Your Edits" onClick={() => setDraft({ ...draft, plan: proposed })} />
        )}
        {isEditing ? (
          <Action key="toggle" icon="open-preview" label="Preview" onClick={toggle} />
        ) : (
          <Action key="toggle" icon="edit" onClick={toggle}>
            Edit
          </Action>
        )}
      </div>
      {isEditing ? (
        <textarea
          ref={field}
          class="field plan-text"
          aria-label="Text of the plan"
          spellcheck={false}
          value={plan}
          onInput={(event) => setDraft({ ...draft, plan: event.currentTarget.value })}
        />
      ) : (
        <div class="to-read plan" role="group" aria-label="The plan" tabIndex={0}>
          <Markdown text={plan} />
        </div>
      )}
      {store.state.approvalMode.value !== 'acceptEdits' && (
        <div class="small">
          <Link
            title="Edits in the workspace no longer ask. Commands still do."
            onClick={() => approve({ acceptEdits: true })}
          >
            Approve, and accept its edits
          </Link>
        </div>
      )}
      <TextField
        label="Reason for turning it down"
        placeholder="What to change, if you turn it down"
        value={reason}
        onInput={(text) => setDraft({ ...draft, reason: text })}
        onEnter={() => reason.trim() && turnDown()}
      />
      <div class="buttons">
        <Button disabled={!plan.trim()} onClick={() => approve()}>
          Approve
        </Button>
        <Button
          secondary
          disabled={!plan.trim()}
          title="Approve it, and carry it out in a fresh conversation"
          onClick={() => approve({ handOff: true })}
        >
          Hand Off
        </Button>
        <Button secondary onClick={turnDown}>
          Turn Down
        </Button>
      </div>
    </section>
  );
}
