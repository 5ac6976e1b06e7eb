import { previewAll } from '../../host/actions';
import type { Commands } from './command-context';

export const rebaseCommands: Commands = {
  async rebase({ host, view }) {
    await previewAll(host, 'squash');
    await view.reveal();
  },

  previewInTab: ({ view }) => view.reveal(),
};
