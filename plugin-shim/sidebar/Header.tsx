import { Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useApp } from './app'
import { addWorkspace } from './dialogs/AddWorkspace'
import { IconButton } from './IconButton'
import { icons } from './icons'

export interface View {
  archive: boolean
  /** Undefined while the search field is closed. */
  query?: string
}

export function Header({ wide, view, onView, expand }: { wide: boolean; view: View; onView(view: View): void; expand(): void }) {
  const app = useApp()
  const { t } = app
  const searching = view.query !== undefined
  const change = (part: Partial<View>) => {
    expand()
    onView({ ...view, ...part })
  }
  return (
    <>
      <div className="dwt-header">
        {wide && <span className="dwt-heading">{t(view.archive ? 'archive' : 'projects')}</span>}
        <IconButton icon={icons.search} label={t('search')} aria-pressed={searching} onClick={() => change({ query: searching && wide ? undefined : '' })} />
        <IconButton icon={icons.archive} label={t('archive')} aria-pressed={view.archive} onClick={() => change({ archive: !view.archive })} />
        <IconButton icon={icons.addWorkspace} label={t('workspace.add')} onClick={() => addWorkspace(app)} />
      </div>
      {wide && searching && (
        <Input
          autoFocus
          type="search"
          className="dwt-search"
          aria-label={t('search')}
          placeholder={t('search.hint')}
          value={view.query}
          onChange={(event) => change({ query: event.target.value })}
          onKeyDown={(event) => event.key === 'Escape' && change({ query: undefined })}
        />
      )}
    </>
  )
}
