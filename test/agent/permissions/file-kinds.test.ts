import { expect, test } from 'vitest';
import { holdsSecrets } from '../../../src/agent/permissions/file-kinds';
import { Project } from '../tools/project';

const list = (names: string) => names.trim().split(/\s+/);

test.each([
  ...list(`
    terraform.tfstate.backup terraform.tfstate.1712345678.backup prod.tfvars.json a.auto.tfvars .env~ #.env# ..env.swp
    .env.swp prod.env.bak app.env.production secrets.prod.yaml prod-secrets.yml .secrets.toml db_password.txt
    secrets/db_password.txt deploy/Secrets/token secrets/prod/db.yaml tls.key.old id_rsa.bak id_ed25519~ .npmrc.orig
    credentials.json.1 gcp-credentials.json client_secret_12.json .dev.vars.staging .zsh_history kubeconfig.yaml
    server.pem.2026-01-02 .git/modules/lib/config .ssh/config auth.json locales/credentials.json`),
  '.env copy',
  'credentials (1).json',
])('%s usually holds secrets', (path) => expect(holdsSecrets(path)).toBe(true));

test.each(
  list(`
    src/secrets.ts src/secrets.ts.bak src/secrets src/secrets/store.go src/credentials/index.tsx secrets/README.md
    docs/secrets.md .env.example .env.example.bak secrets.example.yaml terraform.tfvars.example secrets.schema.json
    id_rsa.pub main.tf package.json tokens.json src/password.py secretary.json kubeconfig.go keys.ts notes.bak
    public/locales/en/auth.json src/i18n/reset-password.json .github/workflows/secret-scan.yml .env.d.ts`),
)('%s is an ordinary file', (path) => expect(holdsSecrets(path)).toBe(false));

const write = (path: string) => new Project().judge('write', { path, content: '' }, { mode: 'acceptEdits' });

test.each(
  list(`
    .husky/pre-commit lefthook.yml .lefthook-local.yaml .pre-commit-config.yaml .githooks/x tools/hooks/pre-push
    .lintstagedrc.json .claude/settings.json .claude/hooks/a.sh .mcp.json .cursor/mcp.json .codex/config.toml
    .gemini/settings.json .devcontainer/Dockerfile .devcontainer.json .idea/workspace.xml .zed/tasks.json .nvim.lua
    eslint.config.mjs mise.toml .github/workflows/ci.yml .github/actions/a/action.yml .gitlab-ci.yml Jenkinsfile
    .yarnrc.yml .pnpmfile.cjs .cargo/config.toml bunfig.toml app/.Husky/a .venv/lib/site-packages/a.pth`),
)('Accept edits asks before writing %s', async (path) => {
  const reason = expect.stringContaining('run code');
  expect(await write(path)).toMatchObject({ verdict: 'ask', always: true, approval: { reason } });
});

test.each(
  list(`
    src/hooks/use-theme.ts src/mcp.ts docs/pre-commit.md .github/CODEOWNERS .gitignore package.json Cargo.toml
    CLAUDE.md .claude/worktrees/a/src/b.ts src/workflows/ci.yml`),
)('Accept edits writes %s', async (path) => expect(await write(path)).toEqual({ verdict: 'allow' }));
