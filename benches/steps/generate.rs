//! Made-up source trees, the same on every run.

use fastrand::Rng;
use std::fs;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Stdio;

use crate::Result;
use crate::process::git_command;

const FILES_PER_FOLDER: usize = 6;
const DEEPEST: usize = 7;
const WORDS: &str = "session config request result error value index buffer stream handler context option state \
    event queue token parser render client server model cache record schema plugin route message filter source \
    target cursor layout worker signal policy report branch commit folder socket timer header format scope";

struct Writer {
    rng: Rng,
    words: Vec<&'static str>,
}

impl Writer {
    fn new() -> Self {
        Self { rng: Rng::with_seed(1), words: WORDS.split_whitespace().collect() }
    }

    fn word(&mut self) -> &'static str {
        self.words[self.rng.usize(..self.words.len())]
    }

    /// Each folder hangs under an earlier one, which gives a few large subtrees and many small ones.
    fn paths(&mut self, count: usize) -> Vec<String> {
        let mut folders = vec![String::new()];
        while folders.len() < count / FILES_PER_FOLDER {
            let parent = folders[self.rng.usize(..folders.len())].clone();
            if parent.matches('/').count() < DEEPEST {
                folders.push(format!("{parent}{}-{}/", self.word(), folders.len()));
            }
        }
        let path = |number| {
            let folder = if number < folders.len() { number } else { self.rng.usize(..folders.len()) };
            let ending = ["ts", "ts", "ts", "test.ts", "md", "json"][self.rng.usize(..6)];
            format!("{}{}-{number}.{ending}", folders[folder], self.word())
        };
        (0..count).map(path).collect()
    }

    /// Code-like lines. Sizes spread evenly on a log scale from 200 bytes to `largest`.
    fn text(&mut self, largest: f64) -> String {
        let size = (200.0 * (largest / 200.0).powf(self.rng.f64())) as usize;
        let mut text = String::new();
        while text.len() < size {
            let [a, b, c, d] = [(); 4].map(|()| self.word());
            text += &match self.rng.u8(..6) {
                0 => format!("export function {a}_{b}({c}, {d}) {{\n"),
                1 => format!("  const {a} = await {b}.{c}({d}, {})\n", self.rng.u16(..1000)),
                2 => format!("  if ({a}.{b} === undefined) throw new Error('no {c} in this {d}')\n"),
                3 => format!("  // The {a} keeps its {b} until the {c} has a {d}.\n"),
                4 => format!("  for (const {a} of {b}.{c}) {d}.push({a})\n"),
                _ => format!("  return {{ {a}, {b}: {c}.{d} }}\n}}\n\n"),
            };
        }
        text
    }
}

/// Fills `main` of the bare repository `repo`: one commit with all the files, then commits that change one each.
pub fn repository(repo: &Path, files: usize, commits: usize) -> Result {
    // Without --depth=0 each file would be stored as a delta of the unrelated one before it.
    let mut import = git_command(repo, &["fast-import", "--quiet", "--depth=0"]).stdin(Stdio::piped()).spawn()?;
    let mut stream = BufWriter::new(import.stdin.take().ok_or("fast-import has no input")?);
    let mut writer = Writer::new();
    let paths = writer.paths(files - 1);
    for number in 0..commits {
        let committer = format!("Bench <bench@example.com> {} +0000", 1_600_000_000 + 600 * number);
        write!(stream, "commit refs/heads/main\ncommitter {committer}\ndata 5\nWork\n")?;
        if number > 0 {
            put_file(&mut stream, &paths[writer.rng.usize(..paths.len())], &writer.text(400.0))?;
            continue;
        }
        put_file(&mut stream, ".gitignore", "node_modules/\ndist/\n*.log\n.env\n")?;
        for path in &paths {
            put_file(&mut stream, path, &writer.text(20_000.0))?;
        }
    }
    drop(stream.into_inner()?);
    ensure!(import.wait()?.success(), "git fast-import failed");
    Ok(())
}

fn put_file(stream: &mut impl Write, path: &str, text: &str) -> Result {
    Ok(write!(stream, "M 100644 inline {path}\ndata {}\n{text}\n", text.len())?)
}

pub fn packages(folder: &Path, files: usize) -> Result {
    let mut writer = Writer::new();
    for path in writer.paths(files) {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, writer.text(8_000.0))?;
    }
    Ok(())
}
