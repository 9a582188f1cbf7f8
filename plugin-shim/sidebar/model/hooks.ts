import { useCallback, useEffect, useRef, useState } from 'react'
import type { Host, Session } from '../host/host'
import { type Call, messageOf } from './api'
import type { Loaded } from './live'

const FOLDS_KEY = 'dsh-worktrees.folded'
const SEARCH_DELAY_MS = 250
const TAILS_DELAY_MS = 60
const MINUTE_MS = 60_000
const NO_FOLDS = new Set<string>()
const NO_SNIPPETS = new Map<string, string>()

const storedFolds = () => new Set(localStorage.getItem(FOLDS_KEY)?.split('\0'))

function withFold(folds: Set<string>, key: string, folded: boolean): Set<string> {
  return new Set(folded ? [...folds, key] : [...folds].filter((other) => other !== key))
}

/** The keys of the folded rows, kept across reloads. A search starts unfolded, and its folds end with it. */
export function useFolds(query: string): [Set<string>, (key: string, folded: boolean) => void] {
  const [kept, setKept] = useState(storedFolds)
  const [search, setSearch] = useState({ query, folds: NO_FOLDS })
  const searchFolds = search.query === query ? search.folds : NO_FOLDS
  const setFolded = useCallback(
    (key: string, folded: boolean) => {
      if (query) return setSearch({ query, folds: withFold(searchFolds, key, folded) })
      // Read again, to keep what other tabs have folded.
      const next = withFold(storedFolds(), key, folded)
      localStorage.setItem(FOLDS_KEY, [...next].join('\0'))
      return setKept(next)
    },
    [query, searchFolds],
  )
  return [query ? searchFolds : kept, setFolded]
}

/** The time, fresh enough for "5m". */
export function useNow(): number {
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), MINUTE_MS)
    return () => clearInterval(timer)
  }, [])
  return now
}

/** Snippets from the host's content search. Where that is off, names alone are searched. */
export function useSnippets(host: Host, query: string): Map<string, string> {
  const [found, setFound] = useState({ query: '', snippets: NO_SNIPPETS })
  useEffect(() => {
    if (!query) return undefined
    const request = new AbortController()
    const find = async () => setFound({ query, snippets: await host.searchContent(query, request.signal).catch(() => NO_SNIPPETS) })
    const timer = setTimeout(find, SEARCH_DELAY_MS)
    return () => {
      clearTimeout(timer)
      request.abort()
    }
  }, [host, query])
  return found.query === query ? found.snippets : NO_SNIPPETS
}

/** The last message of each session on screen: one request for all that are new or have moved on. */
export function useTails(call: Call, onScreen: Session[]): Record<string, string> {
  const [tails, setTails] = useState<Record<string, string>>({})
  const loaded = useRef(new Map<string, string>())
  const queue = useRef(Promise.resolve())
  const versions = JSON.stringify(onScreen.filter(({ blank }) => !blank).map(({ id, updatedAt, mark }) => [id, `${updatedAt} ${mark}`]))
  useEffect(() => {
    let wanted = true
    const load = async () => {
      const due = (JSON.parse(versions) as [string, string][]).filter(([id, version]) => loaded.current.get(id) !== version)
      if (!wanted || due.length === 0) return
      const { summaries } = await call('session-summaries', { sessionIds: due.map(([id]) => id) })
      for (const [id, version] of due) loaded.current.set(id, version)
      setTails((known) => ({ ...known, ...summaries }))
    }
    // A row does without its tail when the request fails, and asks again on the next change.
    const timer = setTimeout(() => (queue.current = queue.current.then(load).catch(() => undefined)), TAILS_DELAY_MS)
    return () => {
      wanted = false
      clearTimeout(timer)
    }
  }, [call, versions])
  return tails
}

/** Loads once, when the component appears. */
export function useLoaded<T>(load: () => Promise<T>): Loaded<T> {
  const [state, setState] = useState<Loaded<T>>({})
  const [loadOnce] = useState(() => load)
  useEffect(() => {
    loadOnce().then(
      (value) => setState({ value }),
      (error) => setState({ problem: messageOf(error) }),
    )
  }, [loadOnce])
  return state
}
