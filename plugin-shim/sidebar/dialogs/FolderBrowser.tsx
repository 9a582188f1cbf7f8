import { Button, Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useRef, useState } from 'react'
import { useApp } from '../app'
import type { Listing } from '../host/types'
import { icons } from '../icons'
import { messageOf } from '../model/api'
import { useLoaded } from '../model/hooks'
import type { Loaded } from '../model/live'

/** Walks the host's folders, where it has no native dialog: over SSH, or with no display. */
export function FolderBrowser({ start, onPick }: { start?: string; onPick(path: string): void }) {
  const { t, host } = useApp()
  const first = useLoaded(() => host.navigation.listDirectory(start))
  const [entered, setEntered] = useState<Loaded<Listing>>()
  const { value: listing, problem } = entered ?? first
  const [newName, setNewName] = useState('')
  const list = useRef<HTMLDivElement>(null)

  async function enter(path: string | Promise<string>) {
    try {
      const value = await host.navigation.listDirectory(await path)
      setEntered({ value })
      onPick(value.path)
      setNewName('')
      // The button that had the focus is gone.
      list.current?.focus()
    } catch (error) {
      setEntered({ value: listing, problem: messageOf(error) })
    }
  }

  const folders = listing?.entries.filter(({ hidden }) => !hidden)
  const create = () => listing && newName.trim() && enter(host.navigation.createDirectory(listing.path, newName.trim()))
  return (
    <div className="dwt-folders" role="group" aria-label={t('folders')}>
      <div className="dwt-crumbs">
        {listing?.crumbs.map(({ name, path }) => <button key={path} type="button" onClick={() => enter(path)}>{name}</button>)}
      </div>
      <div ref={list} tabIndex={-1} className="dwt-folder-list">
        {folders?.length === 0 && <p className="dwt-empty">{t('folders.none')}</p>}
        {folders?.map(({ name, path }) => (
          <button key={path} type="button" onClick={() => enter(path)}><icons.folder size={16} /><span className="dwt-label">{name}</span></button>
        ))}
      </div>
      <div className="dwt-inline">
        <Input
          aria-label={t('folders.new')}
          placeholder={t('folders.new')}
          value={newName}
          onChange={(event) => setNewName(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || event.nativeEvent.isComposing) return
            event.preventDefault()
            void create()
          }}
        />
        <Button variant="outline" size="sm" disabled={!newName.trim()} onClick={create}>{t('folders.create')}</Button>
      </div>
      {problem && <p className="dwt-problem" role="alert">{problem}</p>}
    </div>
  )
}
