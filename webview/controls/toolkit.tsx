// The only file that knows the webview toolkit, which is archived and may need replacing.

import { provideVSCodeDesignSystem, vsCodeButton, vsCodeTextField } from '@vscode/webview-ui-toolkit';
import { h, type ComponentChildren, type Ref, type VNode } from 'preact';

provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeTextField());

interface ButtonProps {
  onClick: () => void;
  secondary?: boolean;
  disabled?: boolean;
  title?: string;
  children: ComponentChildren;
}

export function Button({ onClick, secondary, disabled = false, title, children }: ButtonProps): VNode {
  const appearance = secondary ? 'secondary' : 'primary';
  // A click on a disabled button's edge still arrives. The second of a double click would land on the next question.
  const click = (event: MouseEvent): void => {
    if (!disabled && event.detail < 2) onClick();
  };
  return h('vscode-button', { appearance, disabled, title, onClick: click }, children) as VNode;
}

interface TextFieldProps {
  /** For screen readers. */
  label: string;
  placeholder: string;
  value: string;
  onInput: (value: string) => void;
  onEnter: () => void;
  fieldRef?: Ref<HTMLElement | null>;
}

export function TextField({ label, placeholder, value, onInput, onEnter, fieldRef }: TextFieldProps): VNode {
  const props = {
    ref: fieldRef,
    placeholder,
    value,
    onInput: (event: Event) => onInput((event.currentTarget as HTMLInputElement).value),
    onKeyDown: (event: KeyboardEvent) => event.key === 'Enter' && !event.isComposing && onEnter(),
  };
  return h('vscode-text-field', props, label) as VNode;
}
