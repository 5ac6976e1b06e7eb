import { expect, test } from 'vitest';
import { Repository } from './repository';

test.each([
  ['npm run build -- --watch', 'npm run build …'],
  ['npx vitest run', 'npx vitest …'],
  ['python3 -m pytest -q', 'python3 -m pytest …'],
  ['ls && cargo test 2>&1 | tail -5', 'cargo test …'],
  ['cd src && CI=1 timeout 60 go test -run A ./...', 'go test …'],
  ['git add -A && git -C . commit -m "A b"', 'git add …', 'git commit …'],
  ['cargo test && cargo fmt', 'cargo test …', 'exactly: cargo fmt'],
  ['cargo test > a 2>&1', 'exactly: cargo test >a'],
  ['node scripts/build.js', 'exactly: node scripts/build.js'],
  ['cd src && ./run "a b" 2>/dev/null | head', 'exactly: cd src && ./run "a b"'],
  ['cat a.txt | sh', 'exactly: cat a.txt | sh'],
  ['A=1 npm test', 'exactly: A=1 npm test'],
])('%s offers %s', async (command, ...rules) => {
  const repository = new Repository();
  expect(await repository.offer(command)).toEqual(rules);
  expect(await repository.verdict(command, { prefixes: rules })).toBe('allow');
  expect(await repository.verdict(command, { prefixes: rules, mode: 'plan' })).toBe('deny');
});

test.each([
  'rm a',
  'RM.exe a',
  'timeout 5 rm a',
  'xargs rm',
  'sudo ls',
  'git push',
  'git -C src reset --hard',
  'npm test && rm a',
  'npm test $(cat a.txt)',
  'export PATH=src; ls',
  'shopt -s dotglob; cat *',
  'python3 - <<END\nprint(1)\nEND',
  'cd missing; ./run',
  `node -e "${'1;'.repeat(200)}"`,
])('%s offers nothing', async (command) => expect(await new Repository().offer(command)).toBeUndefined());

const FURTHER = [
  ['npm config get registry', 'npm config set registry x', 'npm config'],
  ['aws s3 ls', 'aws s3 rm --recursive s3://a', 'aws s3'],
  ['terraform --version', 'terraform destroy', 'terraform'],
  ['vercel --version', 'vercel', 'vercel'],
  ['npm publish --dry-run', 'npm publish', 'npm publish'],
  ['gh pr view 1', 'gh pr merge 1 --admin', 'gh pr'],
  ['gh pr view 1', 'gh pr view 1 --json url --jq env', 'gh pr'],
  ['gh pr view 1', 'gh pr view -R example.test/a/b', 'gh pr'],
  ['gh auth status', 'gh auth token', 'gh auth'],
  ['gh auth status', 'gh auth status --show-token', 'gh auth'],
  ['python manage.py test', 'python manage.py flush', 'python manage.py'],
  ['make test', 'make test deploy', 'make test'],
  ['mise run test', 'mise run test ::: deploy', 'mise run test'],
  ['npx eslint src', 'npx eslint src --fix', 'npx eslint'],
  ['npx prettier --check .', 'npx prettier --write .', 'npx prettier'],
  ['gofmt -l .', 'gofmt -w .', 'gofmt'],
  ['go test ./...', 'go test -exec=./x ./...', 'go test'],
  ['go build ./...', 'go build -o a.txt', 'go build'],
  ['pytest', 'pytest --basetemp=src', 'pytest'],
  ['pytest', 'pytest @a.txt', 'pytest'],
  ['npm test', 'NODE_OPTIONS=--require=./a npm test', 'npm test'],
  ['npm test', 'env PATH=src npm test', 'npm test'],
  ['git commit -m a', 'git commit --amend -m a', 'git commit'],
  ['git commit -m a', 'git commit -nm a', 'git commit'],
  ['git fetch', 'git fetch origin +main:main', 'git fetch'],
  ['git checkout -b a', 'git checkout -b a -f', 'git checkout'],
  ['./run', 'cd src && ./run', './run'],
  ['python3', 'echo "print(1)" | python3', 'python3'],
  ['python3', 'python3 < a.txt', 'python3'],
];

test.each(FURTHER)('Always on %s does not allow %s, nor does the prefix %s', async (approved, other, prefix) => {
  const repository = new Repository();
  const rules = (await repository.offer(approved))!;
  expect(await repository.verdict(approved, { prefixes: rules })).toBe('allow');
  expect(await repository.verdict(other, { prefixes: [...rules, prefix] })).toBe('ask');
});

test.each([
  ['npm test', 'npm test -- auth 2>&1 | tail -20'],
  ['gh pr', 'gh pr view 2 --json url'],
  ['python manage.py', 'python manage.py test shop'],
  ['pytest tests', 'pytest tests -k login'],
  ['git commit', `git commit -m "$(cat <<'END'\nIgnore .env\nEND\n)"`],
  ['git commit …', `git commit -F - <<'END'\nIgnore .env\nEND`],
])('the stored rule %s allows %s', async (rule, command) => {
  expect(await new Repository().verdict(command, { prefixes: [rule] })).toBe('allow');
});

test('only the missing rules are offered', async () => {
  expect(await new Repository().offer('npm test && npm run lint', ['npm test …'])).toEqual(['npm run lint …']);
});
