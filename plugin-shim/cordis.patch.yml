- insert:
    - id: worktrees
      name: dsh-plugin-worktrees
