import { styleText } from 'node:util'
import { Host, PINNED } from '../../test/harness/host.js'
import { playScenario, PROJECT } from './scenario.js'

function report(title, texts) {
  console.log(`\n${styleText('bold', title)}\n`)
  console.log(texts.join('\n\n').replaceAll(/^(?=.)/gm, '  '))
}

console.log(`This is the real dsh ${PINNED}, its sandbox and git, in a scratch home.`)
console.log('The model is a SCRIPTED STAND-IN: no API key is used and no model is called.')

await using cleanup = new AsyncDisposableStack()
const host = await Host.install({ after: (dispose) => cleanup.defer(dispose) })
const repo = host.repo('greeter', PROJECT)
await playScenario(host, repo, report)
report('git log --graph --branches', [host.git(repo, 'log', '--graph', '--branches', '--oneline', '--decorate')])
