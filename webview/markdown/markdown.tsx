// Markdown becomes nodes, token by token. HTML in it stays text, and an image is never loaded.

import './markdown.css';
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import type { ComponentChild, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { Action, Icon } from '../controls/parts';
import { decodeEntities } from './entities';
import { highlight } from './highlight';
import { fileOpening, OpenLink, openingOf, withFileLinks } from './links';

/** Far above any real answer. Longer text is shown as it is. */
const LONGEST_PARSED = 100_000;

export function Markdown({ text }: { text: string }): VNode {
  return useMemo(() => <div class="markdown">{parse(text)}</div>, [text]);
}

function parse(text: string): ComponentChild {
  const plain = <p class="plain">{text}</p>;
  if (text.length > LONGEST_PARSED) return plain;
  try {
    return nodes(Lexer.lex(text, { gfm: true, breaks: true }));
  } catch {
    // Thousands of nested quotes overflow the lexer's stack.
    return plain;
  }
}

function nodes(tokens: Token[]): ComponentChild[] {
  return tokens.map((token) => node(token as MarkedToken));
}

function node(token: MarkedToken): ComponentChild {
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'paragraph':
      return <p>{nodes(token.tokens)}</p>;
    case 'heading':
      return <p class="heading">{nodes(token.tokens)}</p>;
    case 'blockquote':
      return <blockquote>{nodes(token.tokens)}</blockquote>;
    case 'list': {
      const items = token.items.map((item) => <li>{nodes(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case 'checkbox':
      return (
        <span role="img" aria-label={token.checked ? 'Done' : 'To do'}>
          <Icon name={token.checked ? 'pass' : 'circle-large'} />{' '}
        </span>
      );
    case 'table':
      return <Table table={token} />;
    case 'code':
      return <Code code={token.text} language={token.lang?.split(/\s/)[0] ?? ''} />;
    case 'hr':
      return <hr />;
    case 'br':
      return <br />;
    case 'strong':
      return <strong>{nodes(token.tokens)}</strong>;
    case 'em':
      return <em>{nodes(token.tokens)}</em>;
    case 'del':
      // One tilde is how a model writes "about".
      return token.raw.startsWith('~~') ? <del>{nodes(token.tokens)}</del> : ['~', nodes(token.tokens), '~'];
    case 'codespan':
      return linked(fileOpening(token.text), <code>{token.text}</code>);
    case 'link':
      return linked(openingOf(token.href), decodeEntities(token.text).replace(/[`*]/g, ''));
    case 'image':
      return linked(openingOf(token.href), `Image: ${token.text || token.href}`);
    case 'text':
      return token.tokens ? nodes(token.tokens) : withFileLinks(decodeEntities(token.text));
    case 'escape':
      return token.text;
    case 'html':
      return token.block ? <p class="plain">{token.raw.trimEnd()}</p> : token.raw;
    default:
      return token.raw;
  }
}

function linked(opening: ReturnType<typeof openingOf>, content: ComponentChild): ComponentChild {
  return opening ? <OpenLink opening={opening}>{content}</OpenLink> : content;
}

function Code({ code, language }: { code: string; language: string }): VNode {
  const highlighted = useMemo(() => highlight(code, language), [code, language]);
  return (
    <div class="code">
      <pre role="group" aria-label="Code" tabIndex={0}>
        {highlighted}
      </pre>
      <Action icon="copy" label="Copy Code" onClick={() => void navigator.clipboard.writeText(code)} />
    </div>
  );
}

function Table({ table }: { table: Tokens.Table }): VNode {
  return (
    <div class="table" role="group" aria-label="Table" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {table.header.map((cell) => (
              <th style={{ textAlign: cell.align ?? 'left' }}>{nodes(cell.tokens)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.rows.map((row) => (
            <tr>
              {row.map((cell) => (
                <td style={{ textAlign: cell.align ?? 'left' }}>{nodes(cell.tokens)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
