//! Paths that try to leave their folders, or to reach what is protected.
#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use std::fs;

use sr_files::{LocalFiles, MAX_BYTES};
use sr_model::ErrorCode::{InvalidArguments, LimitExceeded, PolicyDenied};
use tempfile::TempDir;

fn folders() -> (TempDir, LocalFiles) {
    let home = tempfile::tempdir().unwrap();
    for folder in ["in/plugins", "inner", "out/plugins"] {
        fs::create_dir_all(home.path().join(folder)).unwrap();
    }
    for file in ["in/a.pdf", "in/runs.db", "in/runs.db-wal", "in/plugins/x", "inner/b", "out/old"] {
        fs::write(home.path().join(file), file).unwrap();
    }
    let protected = ["in/runs.db", "in/plugins", "out/plugins", "out/later.db"];
    let files = LocalFiles::default().readable("in").writable("./out/").relative_to(home.path());
    let files = files.protecting(protected.map(|path| home.path().join(path)));
    (home, files)
}

#[test]
fn only_files_of_a_read_folder_are_read() {
    let (home, files) = folders();
    for path in ["in/a.pdf", "./in//a.pdf", home.path().join("in/a.pdf").to_str().unwrap()] {
        let file = files.read(path).unwrap();
        assert_eq!(file.bytes, "in/a.pdf");
        assert_eq!(file.name.as_deref(), Some("a.pdf"));
        assert_eq!(file.media_type.as_deref(), Some("application/pdf"));
    }
    let own = ["in/runs.db", "in/runs.db-wal", "in/plugins/x"];
    for path in ["inner/b", "in/../inner/b", "out/old", ""].iter().chain(&own) {
        assert_eq!(files.read(path).unwrap_err().code(), PolicyDenied, "{path}");
    }
    for path in ["in", "in/missing", "in/a\0b"] {
        assert_eq!(files.read(path).unwrap_err().code(), InvalidArguments, "{path:?}");
    }
    let none = LocalFiles::default().relative_to(home.path());
    assert_eq!(none.read("in/a.pdf").unwrap_err().code(), PolicyDenied);
}

#[test]
fn only_new_files_of_a_write_folder_are_written() {
    let (home, files) = folders();
    files.create("out/new", b"new").unwrap();
    assert_eq!(fs::read(home.path().join("out/new")).unwrap(), b"new");
    let own = ["out/plugins/y", "out/later.db", "out/LATER.db-journal", "out/schemarouter.yaml"];
    for path in ["in/new", "out/../new"].iter().chain(&own) {
        assert_eq!(files.create(path, b"x").unwrap_err().code(), PolicyDenied, "{path}");
        assert!(!home.path().join(path).exists(), "{path}");
    }
    assert_eq!(files.create("out/old", b"x").unwrap_err().code(), PolicyDenied);
    assert_eq!(fs::read(home.path().join("out/old")).unwrap(), b"out/old");
    for path in ["out", "out/folder/", "out/missing/new"] {
        assert_eq!(files.check_new(path).unwrap_err().code(), InvalidArguments, "{path}");
    }
}

#[cfg(unix)]
#[test]
fn links_reach_no_further_than_paths() {
    let (home, files) = folders();
    let link = |to: &str, at: &str| std::os::unix::fs::symlink(to, home.path().join(at)).unwrap();
    link("a.pdf", "in/near");
    link("../inner/b", "in/far");
    link("../inner", "in/door");
    link("runs.db", "in/soft");
    fs::hard_link(home.path().join("in/runs.db"), home.path().join("in/hard")).unwrap();
    assert_eq!(files.read("in/near").unwrap().bytes, "in/a.pdf");
    for path in ["in/far", "in/door/b", "in/soft", "in/hard"] {
        assert_eq!(files.read(path).unwrap_err().code(), PolicyDenied, "{path}");
    }
    link("../inner", "out/door");
    link("../inner/new", "out/dangling");
    link("plugins", "out/alias");
    for path in ["out/door/new", "out/dangling", "out/alias/new"] {
        assert_eq!(files.create(path, b"x").unwrap_err().code(), PolicyDenied, "{path}");
    }
    assert!(!home.path().join("inner/new").exists());
}

#[test]
fn a_file_past_the_bound_is_refused() {
    let (home, files) = folders();
    let large = fs::File::create(home.path().join("in/large")).unwrap();
    large.set_len(MAX_BYTES as u64 + 1).unwrap();
    assert_eq!(files.read("in/large").unwrap_err().code(), LimitExceeded);
}
