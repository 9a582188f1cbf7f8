// A real dsh in a scratch home, with the plugin installed and the scripted model behind it.
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { renameSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { ScriptedModel } from './model.js'
import { BINARY, eventually, HOSTS, PLUGIN, Scratch, writeFiles } from './scratch.js'
import { WebClient } from './web-client.js'

export const PINNED = '0.1.0-rc.8'
export const VERSIONS = process.env.DSH_TEST_HOSTS?.split(',') ?? [PINNED, '0.1.5-rc.1', '0.2.1-rc.2']

/** Rows that would reach beyond this machine. A host ignores the ids it does not have. */
const OFFLINE_ROWS = [
  'account-controller',
  'deepseek-account',
  'desktop-product-telemetry',
  'llm-deepseek-account',
  'office-to-pdf',
  'plugin-package-inventory-deepseek',
  'product-analytics',
  'session-log-deepseek',
  'session-telemetry-otel',
  'session-title-llm',
  'tool-web',
  'ui-plugin-manager',
  'ui-settings-account',
  'web-deepseek-api',
  'web-fetch-http',
  'web-search-deepseek',
].map((id) => ({ id, disabled: true }))

/** How this machine reaches the npm registry, for installing other plugins. A running host gets none of it. */
const REGISTRY_ENV = Object.fromEntries(Object.entries(process.env).filter(([name]) => /^(p?npm_config_registry|node_extra_ca_certs|(https?|no)_proxy)$/i.test(name)))

/** The profile row that loads a plugin from test/fixtures. */
export const fixtureRow = (id) => ({ insert: [{ id, name: pathToFileURL(join(PLUGIN, 'test/fixtures', `${id}.js`)).href }] })

export class Host extends Scratch {
  model = new ScriptedModel()
  /** All that the host has printed since it last started. */
  output = ''
  #process

  /**
   * Installs the plugin without starting dsh. `t` is the test, whose end removes everything.
   * Options: `version`, `profile`, `plugins` (specs to add), `env`, and `config` and `rows` as in `configure`.
   */
  static async install(t, { version = PINNED, profile = 'headless', plugins = [PLUGIN], env, config, rows } = {}) {
    const host = Object.assign(new Host(), { version, profile })
    t.after(() => host.dispose())
    await host.model.listen()
    Object.assign(host.env, {
      DEEPSEEK_API_KEY: 'scripted-model-needs-no-key',
      DEEPSEEK_BASE_URL: host.model.url,
      DEEPSEEK_SEARCH_BASE_URL: host.model.url,
      DSH_TELEMETRY_DISABLED: '1',
      pnpm_config_update_notifier: 'false',
      ...env,
    })
    writeFiles(host.dshHome, { 'cordis.patch.yml': JSON.stringify(OFFLINE_ROWS) })
    const [program, ...args] = host.command
    const options = { env: { ...REGISTRY_ENV, ...host.env }, cwd: host.root }
    if (plugins.length > 0) await promisify(execFile)(program, [...args, 'plugin', '--profile', profile, 'add', ...plugins], options)
    host.configure(config, rows)
    return host
  }

  /** The later hosts come as an executable, whose web profile does not start; Node runs their unpacked files instead. */
  get command() {
    const folder = join(HOSTS, this.version)
    if (this.version !== PINNED && this.profile === 'headless') return [join(folder, 'dsh')]
    return ['node', join(folder, 'node_modules/@deepseek-ai/dsh/lib/bin.js')]
  }

  get pid() {
    return this.#process.pid
  }

  /** Writes the plugin row's `config` and any other `rows` of the profile. A running web host reloads them. */
  configure(config = {}, rows = []) {
    const patch = [{ id: 'worktrees', config: { daemonPath: BINARY, ...config } }, ...rows]
    const profile = join(this.dshHome, 'profiles', this.profile)
    // Renamed into place, so that a running host cannot reload a half-written file.
    writeFiles(profile, { 'patch.new': JSON.stringify(patch) })
    renameSync(join(profile, 'patch.new'), join(profile, 'cordis.patch.yml'))
  }

  /** Starts a headless run in `cwd` and gives its agent. Once that says its last word, `exited` gives the exit status. */
  run(cwd, prompt = 'Follow the script.') {
    this.#spawn(cwd, [prompt])
    return this.model.agentAsked(prompt)
  }

  /** Starts the web profile, again after `stop` if need be, and gives a client of its API. */
  async serve() {
    this.#spawn(this.root, ['--host', '127.0.0.1', '--port', '0', '--no-open'])
    const [url] = await eventually(() => {
      if (this.#process.exitCode !== null) throw new Error(`dsh did not start:\n${this.output}`)
      return this.output.match(/http:\/\/127\.0\.0\.1:\d+\S*(?=\s)/)
    })
    return WebClient.connect(url, this.model)
  }

  async stop(signal = 'SIGTERM') {
    this.#process?.kill(signal)
    await this.exited
  }

  async dispose() {
    await this.stop()
    this.model.close()
    this.remove()
  }

  #spawn(cwd, extra) {
    const [program, ...args] = this.command
    this.output = ''
    this.model.fail(undefined)
    this.#process = spawn(program, [...args, '--profile', this.profile, ...extra], { cwd, env: this.env, stdio: ['ignore', 'pipe', 'pipe'] })
    for (const stream of [this.#process.stdout, this.#process.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => (this.output += text))
    }
    this.exited = once(this.#process, 'close').then(([status]) => {
      this.model.fail(new Error(`dsh ended with status ${status}:\n${this.output}`))
      return status
    })
  }
}
