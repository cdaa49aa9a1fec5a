//! The servers that a document declares. They are suggestions: binding decides where calls go.

use sr_resolve::Node;

use super::draft::{Operation, PathItem};
use super::reader::Reader;
use super::values::{scalar_text, strings, text};
use super::version::Version;
use crate::codes;
use crate::template::{Piece, pieces};

/// The operation's servers, else its path's, else the document's.
pub(super) fn read<'b>(
    reader: &Reader<'b>,
    item: &PathItem<'b>,
    node: &Node<'b>,
    operation: &mut Operation,
) -> Vec<String> {
    if reader.version == Version::Swagger2 {
        return swagger(reader, node);
    }
    let levels = [node.get("servers"), item.get("servers").cloned(), reader.root.get("servers")];
    let nearest = levels.into_iter().flatten().find(|servers| servers.items().next().is_some());
    let servers = nearest.filter(|servers| reader.meter.spend_on(servers.value()));
    servers.iter().flat_map(Node::items).filter_map(|it| url(reader, &it, operation)).collect()
}

/// A variable with no default stays in braces, and such a server never binds.
fn url(reader: &Reader<'_>, server: &Node<'_>, operation: &mut Operation) -> Option<String> {
    let mut url = String::new();
    for piece in pieces(server.str("url").or_else(|| server.value().as_str())?.trim()) {
        match piece {
            Piece::Literal(literal) => url.push_str(literal),
            Piece::Variable(name) => {
                let variable = server.value().get("variables").and_then(|all| all.get(name));
                let default = variable.and_then(|variable| variable.get("default"));
                let default = default.filter(|default| reader.meter.spend_on(default));
                url.push_str(&default.and_then(scalar_text).unwrap_or_else(|| {
                    let message = format!("the server's `{name}` has no default; set `base_url`");
                    operation.note(codes::SERVER_VARIABLE, server.pointer(), message);
                    format!("{{{name}}}")
                }));
            }
        }
    }
    Some(url)
}

/// Swagger leaves out the host or the scheme to mean the document's own.
fn swagger<'b>(reader: &Reader<'b>, operation: &Node<'b>) -> Vec<String> {
    let (host, base) = (text(&reader.root, "host"), text(&reader.root, "basePath"));
    let mut url = format!("/{}", base.trim_start_matches('/'));
    if !host.is_empty() {
        url = format!("//{}{url}", host.trim_end_matches('/'));
    }
    let listed = reader.inherited(operation, "schemes").filter(|_| !host.is_empty());
    let is_listed =
        |scheme: &&str| listed.iter().flat_map(|l| strings(l.value())).any(|s| s == *scheme);
    let schemes = ["https", "http"].into_iter().filter(is_listed);
    let urls: Vec<_> = schemes.map(|scheme| format!("{scheme}:{url}")).collect();
    reader.meter.spend(url.len() / 16);
    if urls.is_empty() { vec![url] } else { urls }
}
