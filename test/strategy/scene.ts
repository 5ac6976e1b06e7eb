import { CacheModel } from '../../src/cache/cache-model';
import { Catalog } from '../../src/cache/catalog';
import { placeMarkers } from '../../src/cache/markers';
import { Draft } from '../../src/compaction/draft';
import { totalsOf } from '../../src/conversation/context';
import { Advisor } from '../../src/strategy/advisor';
import { Builder } from '../support/builder';

/** About 12,000 tokens. */
export const LONG = 'the session token is renewed before each request\n'.repeat(900);

/** A conversation with its advisor, and the usual steps of a task. */
export class Scene extends Builder {
  readonly cache = new CacheModel(this.conversation, new Catalog());
  readonly advisor = new Advisor(this.conversation, this.cache);

  advise(toolCallLimit = 50) {
    return this.advisor.advise(this.now, { toolCallLimit });
  }

  get ending() {
    return this.advisor.work.progressAt(this.conversation.turns.length).ending;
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
    const draft = new Draft(this.conversation, { from, to }, { window: 1e6, estimator: this.recorder.estimator });
    return this.apply(draft.squash({ summary: draft.digest, author, at: this.now }));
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
