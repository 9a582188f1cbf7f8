// Bundles the sidebar into client.js. With --check, fails if that file is stale.
import { readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { build } from 'esbuild'

const plugin = dirname(import.meta.dirname)
const bundle = join(plugin, 'client.js')
const { name } = JSON.parse(readFileSync(join(plugin, 'package.json'), 'utf8'))

const { outputFiles } = await build({
  absWorkingDir: plugin,
  entryPoints: ['sidebar/index.tsx'],
  bundle: true,
  write: false,
  format: 'cjs',
  target: 'es2023',
  charset: 'utf8',
  loader: { '.css': 'text' },
  external: ['react', 'react/jsx-runtime', '@deepseek-ai/*'],
  // The host loads one classic script, whose factory gets the page's `require`.
  banner: {
    js: `// @generated from sidebar/ by \`make bundle\`. Do not edit.
window.__ModuleLoader__.load({ id: ${JSON.stringify(name)}, factory(require) {
const module = { exports: {} };`,
  },
  footer: { js: 'return module.exports;\n} });' },
})

if (!process.argv.includes('--check')) writeFileSync(bundle, outputFiles[0].text)
else if (readFileSync(bundle, 'utf8') !== outputFiles[0].text) {
  console.error('plugin-shim/client.js is stale. Run `make bundle` and commit the result.')
  process.exitCode = 1
}
