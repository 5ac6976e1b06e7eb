import type { Project } from '../agent/project/project';
import { requireWorkspace, type Services } from './services';

/** Where this window's rules, skills and MCP servers come from. */
export function projectOf(services: Services, onProblem: Project['onProblem'] = () => undefined): Project {
  const { workspace } = services.toolbox();
  return {
    folders: services.settings().trusted ? [requireWorkspace(services), ...services.otherFolders()] : [],
    home: workspace.home,
    env: workspace.env(),
    keys: workspace.secrets(),
    onProblem,
  };
}
