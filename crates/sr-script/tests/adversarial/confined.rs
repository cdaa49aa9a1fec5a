//! What native code can do in the child. No script can try that, so this suite confines a copy of
//! itself with the child's own source file.

use std::io::{ErrorKind, Write};
use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::{env, fs};

use serde_json::json;
use sr_script::Engine;

use crate::support::settings;

const ADDRESS: &str = "CONFINED_ADDRESS";
const ALL_REFUSED: i32 = 77;

#[test]
fn a_confined_process_opens_no_file_and_no_socket() {
    if let Ok(address) = env::var(ADDRESS) {
        try_everything(address.parse().unwrap());
    }
    let (listener, folder) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("secret"), "x").unwrap();
    let copy = Command::new(env::current_exe().unwrap())
        .args(["--exact", "confined::a_confined_process_opens_no_file_and_no_socket"])
        .arg("--test-threads=1")
        .env(ADDRESS, listener.local_addr().unwrap().to_string())
        .current_dir(folder.path())
        .output()
        .unwrap();
    assert_eq!(copy.status.code(), Some(ALL_REFUSED), "{copy:?}");
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

/// Exits with the index of the first attempt that is not refused.
fn try_everything(address: SocketAddr) -> ! {
    let mut inherited = fs::OpenOptions::new().append(true).open("secret").unwrap();
    crate::confine::confine(30).unwrap();
    let attempts = [
        fs::read("secret").err(),
        fs::write("new", "x").err(),
        fs::remove_file("secret").err(),
        fs::read_dir(".").err(),
        inherited.write_all(b"x").err(),
        TcpStream::connect(address).err(),
        UdpSocket::bind("127.0.0.1:0").err(),
        UnixStream::pair().err(),
        Command::new("/bin/true").status().err(),
    ];
    let kinds = attempts.map(|error| error.map(|error| error.kind()));
    let allowed = kinds.iter().position(|kind| *kind != Some(ErrorKind::PermissionDenied));
    std::process::exit(allowed.map_or(ALL_REFUSED, |index| index as i32))
}

#[tokio::test]
async fn the_engine_is_confined_has_no_environment_and_is_gone_afterwards() {
    let folder = tempfile::tempdir().unwrap();
    let note = folder.path().join("pid");
    let wrapper = r#"echo $$ > "$0"; exec "$@""#;
    let arguments =
        ["-c", wrapper, note.to_str().unwrap(), env!("CARGO_BIN_EXE_schemarouter_script")];
    let process = || format!("/proc/{}", fs::read_to_string(&note).unwrap().trim());
    let inspect = |_| async {
        let read = |name: &str| fs::read_to_string(format!("{}/{name}", process())).unwrap();
        assert!(read("status").contains("Seccomp:\t2"));
        assert!(env::var("CARGO_MANIFEST_DIR").is_ok() && !read("environ").contains("CARGO"));
        Ok("7".to_owned())
    };
    let (engine, settings) = (Engine::program("/bin/sh").args(arguments), settings(json!({})));
    let ended = engine.run("return await read('r')".to_owned(), &settings, inspect).await;
    assert_eq!(ended.result.unwrap(), "7");
    assert!(!fs::exists(process()).unwrap());
}
