import { Catalog } from '../../src/models/catalog';
import { placeMarkers } from '../../src/cache/markers';
import { totalsOf } from '../../src/conversation/context';
import { memoryLog } from '../../src/conversation/log';
import { inOneGo } from '../../src/conversation/long-work';
import { Engine } from '../../src/engine';
import { commit, commitStep } from '../../src/rewrite/commit';
import { prepare } from '../../src/rewrite/prepare';
import { nextStep } from '../../src/strategy/next-step';
import { Builder } from '../support/builder';
import { draftOfRange } from '../support/rewrites';

/** About 12,000 tokens. */
export const LONG = 'the session token is renewed before each request\n'.repeat(900);

/** A conversation with its advisor, and the usual steps of a task. */
export class Scene extends Builder {
  readonly engine = new Engine(memoryLog(this.conversation), { catalog: new Catalog(), now: () => this.now });
  readonly cache = this.engine.cache;
  readonly advisor = this.engine.advisor;

  advise(toolCallLimit = 50) {
    return this.advisor.advise(this.now, { toolCallLimit });
  }

  get due() {
    return this.advisor.due(this.now);
  }

  step(advisorMode, toolCallLimit = 50) {
    const policy = { advisorMode, toolCallLimit, keepWarm: false };
    return nextStep(this.advisor, { moment: 'request', now: this.now, policy, failed: [] });
  }

  call(name, input, output?, isError = false) {
    return this.calls([{ name, input, output, isError }]);
  }

  explore(times = 4) {
    for (let index = 0; index < times; index++) this.bash(`grep -rn token src/part${index}`, LONG);
    return this;
  }

  fail(command = 'npm test | tail') {
    return this.bash(command, `${LONG}\nTests 2 failed`);
  }

  pass(command = 'npm test') {
    return this.bash(command, 'Tests 9 passed');
  }

  commit() {
    return this.bash('git commit -am "Renew the token"', '[main 1a2b3c4] Renew the token');
  }

  todos(...statuses) {
    return this.call('TodoWrite', { todos: statuses.map((status) => ({ status })) });
  }

  squash({ from, to }, author: any = 'digest') {
    const draft = draftOfRange(this.conversation, { from, to }, 1e6);
    return this.apply(draft.squash({ summary: draft.digest, author }));
  }

  undo() {
    commitStep(this.engine, 'undo', this.conversation.history.undo!.cause);
    return this;
  }

  restore(conclusion) {
    commit(this.engine, inOneGo(prepare(this.engine, [{ type: 'restore', conclusion }])));
    return this;
  }

  /** A request that caches the whole context. */
  send() {
    const { conversation, now: at } = this;
    const markers = placeMarkers(this.cache, at, {
      purpose: 'agent',
      likelyCut: this.advisor.likelyCut,
      upkeep: false,
    });
    const cacheRead = this.cache.longest(at)?.tokens ?? 0;
    const usage = {
      input: 0,
      cacheRead,
      cacheWrite5m: conversation.contextTokens - cacheRead,
      cacheWrite1h: 0,
      output: 50,
    };
    const { key } = totalsOf(conversation.context);
    return this.apply({ type: 'request', at, purpose: 'agent', model: conversation.model, key, markers, usage });
  }
}

export const task = (prompt = 'Renew the session token before it expires') => new Scene().prompt(prompt);
