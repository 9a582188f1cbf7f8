//! Names that are safe both as a folder and as part of a branch.

use crate::api::digest;
use crate::api::text::is_unsafe;
use crate::git::RepoRef;

const SLUG_BYTES: usize = 60;

/// Keeps letters and digits of any script. Different names may give the same slug.
pub fn slug(name: &str) -> String {
    let is_kept = |c: char| c.is_alphanumeric() || c == '_' || !(c.is_ascii() || c.is_whitespace() || is_unsafe(c));
    let words: Vec<&str> = name.split(|c| !is_kept(c)).filter(|word| !word.is_empty()).collect();
    let joined = words.join("-");
    match joined[..joined.floor_char_boundary(SLUG_BYTES)].trim_end_matches('-') {
        "" => "task".into(),
        slug => slug.into(),
    }
}

/// `name`, `name-2`, `name-3` and so on.
pub fn numbered(name: &str) -> impl Iterator<Item = String> {
    (1..).map(move |n| if n == 1 { name.to_owned() } else { format!("{name}-{n}") })
}

pub fn session_folder(session: &str) -> String {
    let is_safe = session.len() <= 24 && session.is_ascii() && slug(session) == session;
    if is_safe && !session.eq_ignore_ascii_case("integration") {
        return session.into();
    }
    let readable: String = slug(session.strip_prefix("session-").unwrap_or(session)).chars().take(8).collect();
    format!("{}-{}", readable.trim_end_matches('-'), &digest(session)[..8])
}

pub fn repo_folder(repo: &RepoRef) -> String {
    format!("{}-{}", slug(&String::from_utf8_lossy(repo.root.name())), &digest(repo.common.bytes())[..8])
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn any_name_gives_one_valid_component(name: String) {
        for part in [slug(&name), session_folder(&name)] {
            assert!(!part.contains('/') && !part.starts_with('.'));
            assert!(crate::git::is_valid_branch(&format!("dsh-wt/{part}")));
        }
    }
}
