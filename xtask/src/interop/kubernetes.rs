//! The Kubernetes API server, with its own Swagger 2.0 document. No node or controller runs.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::cli::{Cli, TOKEN_REFERENCE};
use super::lab::{Lab, has, mentions, origin};
use super::sweep;
use crate::install::Manager;
use crate::process::{Process, free_port};

const TOKEN: &str = "interop-token";
const NAMESPACE: &str = "default";
/// The name of every object that the checks create.
const NAME: &str = "garden";

pub(super) fn run(lab: &Lab) -> Result<()> {
    let cluster = Cluster::start(lab)?;
    let reader = cluster.add(lab)?;
    let writer = reader.with_policy(json!([{"allow": "*"}]))?;
    let create = |kind: &str, member: &str, value: Value| {
        let arguments = json!({"namespace": NAMESPACE, "metadata": {"name": NAME}, member: value});
        writer.call(&format!("k8s.create{kind}"), arguments, &[])
    };

    lab.check("imports its own document", || reader.imports(700));
    lab.check("a Service takes a numeric port", || {
        let ports = json!([{"port": 80, "targetPort": 8080}]);
        let service = create("CoreV1NamespacedService", "spec", json!({"ports": ports}))?;
        has(&service, "/spec/ports/0/targetPort", 8080)
    });
    lab.check("a strategic merge patch keeps the sidecar", || {
        let labels = json!({"app": NAME});
        let containers =
            json!([{"name": "app", "image": "app:1"}, {"name": "sidecar", "image": "log:1"}]);
        let template = json!({"metadata": {"labels": labels}, "spec": {"containers": containers}});
        let spec = json!({"selector": {"matchLabels": labels}, "template": template});
        create("AppsV1NamespacedDeployment", "spec", spec)?;

        let containers = json!([{"name": "app", "image": "app:2"}]);
        let change = json!({"spec": {"template": {"spec": {"containers": containers}}}});
        let patched = patch(&writer, Some("application/strategic-merge-patch+json"), change)?;
        has(&patched, "/data/spec/template/spec/containers/0/image", "app:2")?;
        has(&patched, "/data/spec/template/spec/containers/1/name", "sidecar")
    });
    lab.check("a JSON Patch is a list", || {
        let steps = json!([{"op": "replace", "path": "/spec/replicas", "value": 3}]);
        has(&patch(&writer, Some("application/json-patch+json"), steps)?, "/data/spec/replicas", 3)
    });
    lab.check("a patch of no chosen format says which was used", || {
        let patched = patch(&writer, None, json!({"spec": {"replicas": 2}}))?;
        mentions(&patched, "sent as application/merge-patch+json")
    });
    lab.check("namespaces are listed", || {
        let selector = json!({"fieldSelector": format!("metadata.name={NAMESPACE}")});
        let listed =
            reader.call("k8s.listCoreV1Namespace", selector, &["items[].metadata.name"])?;
        mentions(&listed, NAMESPACE)
    });
    lab.check("every read that can be filled in comes through", || {
        create("CoreV1NamespacedConfigMap", "data", json!({"soil": "loam"}))?;
        create("CoreV1NamespacedSecret", "stringData", json!({"gate": "open"}))?;
        // These would stream without end, or have the server dial a pod, a node or a controller.
        let is_unsuited = |path: &str| {
            path.split('/').any(|it| {
                ["watch", "proxy", "exec", "attach", "portforward", "componentstatuses"]
                    .contains(&it)
            })
        };
        sweep::reads(&reader, 130, is_unsuited, |path, name| match name {
            "namespace" => Some(NAMESPACE.into()),
            "name" if path.starts_with("/api/v1/namespaces/{name}") => Some(NAMESPACE.into()),
            "name" if path.contains("/clusterrole") => Some("cluster-admin".into()),
            "name" if path.contains("/apiservices/") => Some("v1.apps".into()),
            "name" if path.contains("/priorityclasses/") => Some("system-node-critical".into()),
            "name" if path.starts_with("/apis/flowcontrol") => Some("exempt".into()),
            "name" => Some(NAME.into()),
            _ => None,
        })
    });
    Ok(())
}

/// Patches the deployment, and returns the whole result.
fn patch(cli: &Cli, content_type: Option<&str>, body: Value) -> Result<Value> {
    let arguments = json!({"namespace": NAMESPACE, "name": NAME, "body": body}).to_string();
    let mut line = vec!["call", "k8s.patchAppsV1NamespacedDeployment", "--args", &arguments];
    line.extend(content_type.into_iter().flat_map(|chosen| ["--content-type", chosen]));
    cli.json(&line)
}

/// An API server and its etcd, both on loopback.
struct Cluster {
    api_server: Process,
    _etcd: Process,
    home: TempDir,
    port: u16,
}

impl Cluster {
    fn start(lab: &Lab) -> Result<Self> {
        let (home, programs) = (tempfile::tempdir()?, lab.programs.bin(Manager::Conda));
        let (clients, peers, port) = (free_port()?, origin(free_port()?), free_port()?);
        let mut etcd = Command::new(programs.join("etcd"));
        etcd.current_dir(&home).args([
            "--data-dir=etcd".to_owned(),
            "--unsafe-no-fsync".to_owned(),
            format!("--listen-client-urls={}", origin(clients)),
            format!("--advertise-client-urls={}", origin(clients)),
            format!("--listen-peer-urls={peers}"),
            format!("--initial-advertise-peer-urls={peers}"),
            format!("--initial-cluster=default={peers}"),
        ]);
        let etcd = Process::serve(&mut etcd, clients)?;

        fs::write(home.path().join("tokens.csv"), format!("{TOKEN},admin,1,system:masters\n"))?;
        let mut server = Command::new(programs.join("kube-apiserver"));
        server.current_dir(&home).args([
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--authorization-mode=RBAC",
            "--token-auth-file=tokens.csv",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--service-account-issuer=https://localhost",
            // The server makes this key and its certificate itself, before it reads them.
            "--cert-dir=certs",
            "--service-account-key-file=certs/apiserver.key",
            "--service-account-signing-key-file=certs/apiserver.key",
        ]);
        server
            .arg(format!("--secure-port={port}"))
            .arg(format!("--etcd-servers={}", origin(clients)));
        Ok(Self { api_server: Process::serve(&mut server, port)?, _etcd: etcd, home, port })
    }

    fn certificate(&self) -> PathBuf {
        self.home.path().join("certs/apiserver.crt")
    }

    /// Sets the source up with `add`, once the server has made its first objects.
    fn add(&self, lab: &Lab) -> Result<Cli> {
        let url = format!("https://127.0.0.1:{}/openapi/v2", self.port);
        let (certificate, header) =
            (self.certificate(), format!("Authorization: Bearer {TOKEN_REFERENCE}"));
        let certificate = certificate.to_string_lossy();
        let flags =
            ["--bearer", TOKEN_REFERENCE, "--schema-header", &header, "--ca-file", &certificate];
        let cli =
            Cli::added(lab.binary, &[&["k8s", &url, "--no-check"], &flags[..]].concat(), TOKEN)?;
        for _ in 0..60 {
            if cli.call("k8s.readCoreV1Namespace", json!({"name": NAMESPACE}), &[]).is_ok() {
                return Ok(cli);
            }
            sleep(Duration::from_secs(1));
        }
        cli.call("k8s.readCoreV1Namespace", json!({"name": NAMESPACE}), &[])?;
        bail!("the server did not get ready:\n{}", self.api_server.log())
    }
}
