// What a file's name says: that it usually holds secrets, or that some tool runs what is written in it.

const anyOf = (patterns: string): string => `(${patterns.trim().split(/\s+/).join('|')})`;
const named = (patterns: string): RegExp => new RegExp(`(^|/)${anyOf(patterns)}$`);
const under = (patterns: string): RegExp => new RegExp(`(^|/)${anyOf(patterns)}(/|$)`);

const DATA = 'json|jsonc|ya?ml|toml|ini|conf|cfg|properties|xml|txt|csv';
const SECRET_WORD = 'secrets?|credentials?|creds|passwords?|api[-_]?keys?|private[-_]?keys?|service[-_]?account';

const SECRET_PATHS = [
  under(String.raw`\.(ssh|aws|azure|gnupg|kube|oci|secrets?|credentials|password-store) \.config/(gcloud|gh|rclone)`),
  // The logins of tools, and what was typed into shells.
  named(String.raw`
    \.(envrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|my\.cnf|mylogin\.cnf|s3cfg|boto|dockercfg|terraformrc|flaskenv)
    [._]netrc \.vault[-_](token|pass(word)?)(\.txt)? \.(dev\.vars|envrc)(\.[^/]*)? \.[a-z_]+_history
    \.docker/config\.json \.git/(modules/.+/)?config \.m2/settings\.xml auth\.json wp-config\.php local\.settings\.json
    credentials ([^/]*[._-])?kubeconfig([._-](${DATA}|prod|dev|staging))?`),
  named(String.raw`\.env([._-][^/]*)? [^/]*\.env\.(local|dev(elopment)?|prod(uction)?|stag(e|ing)|test)`),
  named(String.raw`id_(rsa|dsa|ecdsa|ed25519)[^/.]* ssh_host_[a-z\d]+_key`),
  named(String.raw`([^/]*[._-])?(${SECRET_WORD})([._\x20-][^/]*)?\.(${DATA}) [^/]*-adminsdk-[^/]*\.json`),
  /\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|ovpn|secrets?|tfplan|(tfvars|tfstate)(\.json)?)$/,
];
const SECRETS_FOLDER = /(^|\/)(secrets?|credentials|private[-_]keys)\/./;
/** In a folder of that name, these are the code that handles secrets. */
const SOURCE =
  /\.([cm]?[jt]sx?|pyi?|go|rs|rb|java|kt|scala|cs|swift|php|exs?|[ch](pp)?|cc|vue|svelte|tf|s?css|html|mdx?|rst)$/;
/** Templates, schemas, types, public certificates, workflows, and the translations of a sign-in page. */
const NOT_SECRET = named(String.raw`
  [^/]*[._-](example|sample|template|dist|schema)(\.(${DATA}|env|tfvars))? [^/]*\.d\.ts cacert\.pem
  \.github/workflows/[^/]*\.ya?ml (locales?|i18n|lang|translations|messages)/([^/]+/)?(auth|([a-z]+[-_])?passwords?)\.(json|ya?ml)`);
/** What editors, tools and people add to the name of a copy. */
const COPY_ENDING = /(~|#|[._ -]+(bak|backup|bkp|old|orig|save|sw[op]|te?mp|copy|prev|gz|\d+|\(\d+\)))$/;
const MOST_ENDINGS = 8;

const RUNS_CODE = [
  // Version control, hook managers, and hooks in whichever folder git is told to look.
  under(String.raw`\.(git|hg|jj|husky|githooks|git-hooks|hooks|lefthook(-local)?|cargo-husky)`),
  named(String.raw`
    \.?lefthook(-local)?\.\w+ \.pre-commit-(config|hooks)\.ya?ml prek\.toml \.overcommit\.yml \.gitconfig
    \.(huskyrc|lintstagedrc)(\.\w+)? (husky|lint-staged)\.config\.\w+ \.?simple-git-hooks\.\w+
    pre-(commit|push|rebase|merge-commit|applypatch|auto-gc) (prepare-)?commit-msg applypatch-msg reference-transaction
    post-(commit|checkout|merge|rewrite|applypatch|index-change)`),
  // Agents: their hooks, permissions and MCP servers.
  under(
    String.raw`\.claude(?!/worktrees/) \.(cursor|codex|gemini|windsurf|continue|roo|kiro|amazonq|opencode|qwen) \.clinerules/hooks`,
  ),
  named(String.raw`\.?mcp(_config|_settings)?\.json \.claude\.json opencode\.jsonc? \.aider\.conf\.yml`),
  // Editors, the configuration that their linters load as code, and containers.
  under(String.raw`\.(vscode|idea|zed|fleet|helix|vim|devcontainer)`),
  named(String.raw`
    [^/]*\.(code-workspace|sublime-project) \.(exrc|n?vimrc|lvimrc|nvim\.lua|lazy\.lua|dir-locals\.el)
    \.(eslint|prettier|stylelint)rc\.[cm]?[jt]s (eslint|prettier|stylelint)\.config\.[cm]?[jt]s
    \.devcontainer\.json \.gitpod\.(ya?ml|dockerfile) \.replit`),
  // What a shell or an interpreter loads as it starts, or on entering the folder.
  under(String.raw`\.(direnv|mise) \.config/(mise|fish|git)`),
  named(String.raw`
    \.envrc(\.\w+)? \.?mise(\.[\w.]+)?\.toml \.autoenv(\.zsh)? \.(bashrc|bash_(profile|login)|profile|zshrc|zshenv|zprofile)
    \.(rprofile|gdbinit|lldbinit|irbrc|pryrc) (site|user)customize\.py site-packages/[^/]*\.pth`),
  // Continuous integration.
  under(String.raw`\.(github|gitea|forgejo)/(workflows|actions|hooks) \.(circleci|buildkite|woodpecker) \.gitlab/ci`),
  named(String.raw`
    \.(gitlab-ci|travis|drone|cirrus|woodpecker)\.ya?ml \.?(azure-pipelines|bitbucket-pipelines|appveyor|cloudbuild)\.ya?ml
    jenkinsfile`),
  // Package managers' own settings, which can name a program or where programs come from.
  under(String.raw`\.yarn/(plugins|releases) \.mvn node_modules/\.bin \.?venv/(bin|scripts)`),
  named(String.raw`
    \.(npmrc|yarnrc(\.yml)?|pnpmfile\.[cm]js|pnp\.c?js|gemrc|bazelrc) bunfig\.toml \.cargo/config(\.toml)? \.bundle/config
    pip\.(conf|ini) uv\.toml nuget\.config gradle-wrapper\.properties`),
];

export function holdsSecrets(path: string): boolean {
  const names = originalsOf(plainName(path));
  if (names.some((name) => NOT_SECRET.test(name))) return false;
  return (
    names.some((name) => SECRET_PATHS.some((pattern) => pattern.test(name))) ||
    (SECRETS_FOLDER.test(names[0]!) && !names.some((name) => SOURCE.test(name)))
  );
}

/** Some tool runs what is written here, without the user starting it. */
export function runsCode(path: string): boolean {
  const name = plainName(path);
  return RUNS_CODE.some((pattern) => pattern.test(name));
}

/** The name, and those of the files that it may be a copy of. */
function originalsOf(name: string): string[] {
  const names = [name.replace(/(^|\/)(#|\.(?=\.[^/]+\.sw[op]$))/, '$1')];
  while (names.length < MOST_ENDINGS && COPY_ENDING.test(names.at(-1)!))
    names.push(names.at(-1)!.replace(COPY_ENDING, ''));
  return names;
}

/** Windows and macOS ignore case, and Windows also ignores trailing dots and spaces and a `:stream`. */
function plainName(path: string): string {
  return path.toLowerCase().replace(/(?<=[^/. ])([. ]+|:[^/]+)(?=\/|$)/g, '');
}
