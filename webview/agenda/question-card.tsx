import './agenda.css';
import type { VNode } from 'preact';
import type { Asked } from '../../src/views';
import { Icon } from '../controls/parts';
import { Button, TextField } from '../controls/toolkit';
import { Markdown } from '../markdown/markdown';
import { useAnswerDraft } from './answer-draft';
import { CodeSpans } from './code-spans';

interface Answer {
  chosen: number[];
  typed: string;
}

export function QuestionCard({ id, questions, remark }: { id: string; questions: Asked[]; remark?: string }): VNode {
  const answersIn = (given: Answer[]): string[] =>
    given.map(({ chosen, typed }, index) =>
      [...chosen.map((option) => questions[index]!.options[option]!.label), typed.trim()].filter(Boolean).join('\n'),
    );
  const { draft, setDraft, decide } = useAnswerDraft<Answer[]>(
    id,
    questions.map(() => ({ chosen: [], typed: '' })),
    (given) =>
      answersIn(given)
        .flatMap((words, index) => (words ? `${questions[index]!.question}\n${words}` : []))
        .join('\n\n'),
  );
  const answers = answersIn(draft);
  const send = (): void => decide({ allow: true, answers });
  // Enter in the first of several must not leave the others unanswered.
  const sendIfWhole = (): void => {
    if (answers.every(Boolean)) send();
  };
  return (
    <section class="bar approval consulting" aria-label="Questions">
      <div class="line">
        <Icon name="question" />
        <span class="heading ellipsis">
          Claude has {questions.length > 1 ? `${questions.length} questions` : 'a question'}
        </span>
      </div>
      <div class="to-read">
        {remark && <Markdown text={remark} />}
        {questions.map((asked, index) => (
          <OneQuestion
            name={`question-${index}`}
            asked={asked}
            answer={draft[index]!}
            onChange={(answer) => setDraft(draft.with(index, answer))}
            onEnter={sendIfWhole}
          />
        ))}
      </div>
      <div class="buttons">
        <Button disabled={!answers.some(Boolean)} onClick={send}>
          Answer
        </Button>
        <Button secondary title="Claude chooses, and says what it assumed" onClick={() => decide({ allow: false })}>
          Skip
        </Button>
      </div>
    </section>
  );
}

interface OneQuestionProps {
  name: string;
  asked: Asked;
  answer: Answer;
  onChange: (answer: Answer) => void;
  onEnter: () => void;
}

function OneQuestion({ name, asked, answer, onChange, onEnter }: OneQuestionProps): VNode {
  const { question, options, multiple } = asked;
  const { chosen, typed } = answer;
  const choose = (option: number): void => {
    const toggled = chosen.includes(option) ? chosen.filter((each) => each !== option) : [...chosen, option];
    onChange({ typed, chosen: multiple ? toggled.toSorted((a, b) => a - b) : [option] });
  };
  // A second click takes a choice back, for the user who would rather type.
  const press = (option: number): void =>
    !multiple && chosen.includes(option) ? onChange({ typed, chosen: [] }) : choose(option);
  return (
    <fieldset class="question">
      <legend>
        <CodeSpans text={question} />
      </legend>
      {options.map(({ label, description }, option) => (
        <label class="option">
          <input
            type={multiple ? 'checkbox' : 'radio'}
            name={name}
            checked={chosen.includes(option)}
            onClick={() => press(option)}
            onKeyDown={(event) => event.key === 'Enter' && onEnter()}
          />
          <span>
            <CodeSpans text={label} />
            {description && (
              <span class="meaning">
                <CodeSpans text={description} />
              </span>
            )}
          </span>
        </label>
      ))}
      <TextField
        label={`Your own answer to: ${question}`}
        placeholder={
          options.length === 0 ? 'Your answer' : chosen.length > 0 ? 'Anything to add' : 'Or your own answer'
        }
        value={typed}
        onInput={(text) => onChange({ chosen, typed: text })}
        onEnter={onEnter}
      />
    </fieldset>
  );
}
