// One sidebar: its messages go to the host, and the host's changes come back to it.

import { indexTurns } from '../../agent/recall-tool';
import { searchTurns } from '../../compaction/recall/search-turns';
import { messageOf } from '../../conversation/format';
import { clear, pinTurn, restore } from '../../open/changes';
import type { Question } from '../../open/running/approvals';
import type { Queries, Query, StreamChannel, ToHost, ToWebview } from '../../protocol';
import { dismissal } from '../../rewrite/commit';
import type { AdvisorMode } from '../../strategy/advice';
import type { Command, Mention } from '../../views';
import { applyPreview, decide } from '../actions';
import type { Host } from '../host';
import { submit } from '../send';
import { conclusionBody, turnBody } from './bodies';
import { indexAhead } from './index-ahead';
import { pictureOf } from './picture';
import { Publisher } from './publisher';
import { skillRows } from './skill-rows';

/** What only the editor can do. */
export interface Editor {
  runCommand(command: Command): Promise<void>;
  showDiff(question: Question): Promise<void>;
  openFile(path: string, line?: number): Promise<void>;
  openLink(url: string): Promise<void>;
  setAdvisorMode(mode: AdvisorMode): Promise<void>;
  mentions(query: string): Promise<Mention[]>;
}

export class Sidebar {
  private readonly publisher: Publisher;
  private readonly unsubscribe: () => void;
  private selecting = new AbortController();
  private stopIndexing: (() => void) | undefined;

  constructor(
    private readonly host: Host,
    private readonly editor: Editor,
    send: (message: ToWebview) => void,
  ) {
    const publisher = (this.publisher = new Publisher(host, send));
    const switched = (): void => {
      publisher.switched().catch((error) => host.fail(error));
      this.indexShown();
    };
    const changed = (): void => publisher.changed();
    const stream = (channel: StreamChannel, text: string): void => publisher.stream(channel, text);
    const post = (message: ToWebview): void => publisher.post(message);
    host.on('switched', switched).on('changed', changed).on('stream', stream).on('post', post);
    this.unsubscribe = () =>
      host.off('switched', switched).off('changed', changed).off('stream', stream).off('post', post);
  }

  /** Never rejects: a failure becomes a notice. */
  async receive(message: ToHost): Promise<void> {
    try {
      await this.handle(message);
    } catch (error) {
      this.host.fail(error);
    }
  }

  dispose(): void {
    this.unsubscribe();
    this.publisher.dispose();
    this.stopIndexing?.();
  }

  private indexShown(): void {
    this.stopIndexing?.();
    this.stopIndexing = this.host.shown && indexAhead(this.host.shown.conversation);
  }

  private handle(message: ToHost): void | Promise<void> {
    const { host, editor } = this;
    switch (message.type) {
      case 'ready':
        this.indexShown();
        return this.publisher.reset();
      case 'query':
        return this.reply(message.id, message.query);
      case 'command':
        return editor.runCommand(message.command);
      case 'send':
        return submit(host, { text: message.text, images: message.images });
      case 'selected':
        if (host.shown) host.shown.selection = message.range ?? undefined;
        return;
      case 'apply':
        return applyPreview(host, message.when);
      case 'setAdvisorMode':
        return editor.setAdvisorMode(message.mode);
      case 'dismissNotice':
        return host.notify(null);
      case 'closeOffScreen':
        return host.closeOffScreen(message.path);
      case 'stopOffScreen':
        return host.stopOffScreen(message.path);
      case 'showConversation':
        return host.openFile(message.path);
      case 'closeReplay':
        return host.update({ replay: null });
      case 'openFile':
        return editor.openFile(message.path, message.line);
      case 'openLink':
        return editor.openLink(message.url);
      default:
        return this.handleInConversation(message);
    }
  }

  private handleInConversation(message: ToHost): void | Promise<void> {
    const open = this.host.current;
    const { previewer, question, queue, log } = open;
    const at = open.now();
    switch (message.type) {
      case 'unqueue':
        return queue.cancel(message.index);
      case 'typedReason':
        if (question?.approval.id === message.id) question.reason = message.reason;
        return;
      case 'decide':
        return question?.approval.id === message.id ? decide(this.host, question, message.decision) : undefined;
      case 'stopJob':
        return open.jobs.find(message.id)?.stop('Stopped by the user');
      case 'showDiff':
        return question?.approval.id === message.id ? this.editor.showDiff(question) : undefined;
      case 'preview':
        return previewer.show(message.range);
      case 'editSummary':
      case 'useDigest':
      case 'useReplaced':
      case 'keep':
        return previewer.change(message);
      case 'clear':
        return clear(open, message.through);
      case 'writeSummary':
        return previewer.write(message.steer);
      case 'stopSummary':
        return previewer.stopWriting();
      case 'cancelPreview':
        return previewer.cancel();
      case 'restore':
        return restore(open, message.id);
      case 'pin':
        return pinTurn(open, message.turn);
      case 'unpin':
        return open.append({ type: 'unpin', at, id: message.id });
      case 'dismissSuggestion':
        return open.append(dismissal(message.range, at));
      case 'reviewProposal':
      case 'withdrawProposal': {
        const proposal = open.conversation.proposals.get(message.id);
        if (!proposal) return;
        if (message.type === 'withdrawProposal')
          return open.append({ type: 'withdraw', at, id: proposal.id }, dismissal(proposal, at));
        return previewer.show(proposal);
      }
      case 'openSubagent': {
        const turn = open.conversation.turn(message.turn);
        const call = turn?.kind === 'reply' ? turn.event.calls[message.call] : undefined;
        const openSubagent = call && log.subagentOf?.(message.turn, call.id);
        return openSubagent && this.host.enterSubagent(openSubagent);
      }
      default:
    }
  }

  private async reply(id: number, query: Query): Promise<void> {
    try {
      this.publisher.post({ type: 'answer', id, answer: await this.answer(query) });
    } catch (error) {
      this.publisher.post({ type: 'answer', id, error: messageOf(error) });
    }
  }

  private async answer(query: Query): Promise<Queries[keyof Queries]['answer']> {
    if (query.name === 'mentions') return this.editor.mentions(query.ask.query);
    if (query.name === 'skills') return skillRows(this.host);
    const open = this.host.current;
    switch (query.name) {
      case 'turn':
        return turnBody(open, query.ask.n);
      case 'conclusion':
        await indexTurns(open.conversation);
        return conclusionBody(open, query.ask.id);
      case 'selection':
        this.selecting.abort();
        this.selecting = new AbortController();
        return open.previewer.quote(query.ask, this.selecting.signal);
      case 'quote':
        return open.previewer.quote(query.ask);
      case 'search':
        await indexTurns(open.conversation);
        return searchTurns(open.conversation, query.ask.query, { limit: query.ask.limit ?? 30 });
      case 'jobOutput':
        return open.jobs.find(query.ask.id)?.latestOutput ?? '';
      case 'picture':
        return pictureOf(open);
    }
  }
}
