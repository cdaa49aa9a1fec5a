//! Where documents are, and where they may be.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use fluent_uri::{Uri, UriRef};
use percent_encoding::{
    AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode,
};
use sr_model::{Error, ErrorCode, Origin, Result, Url};

/// Characters that real references hold although a URI may not.
const TYPED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');
const TYPED_IN_PATH: &AsciiSet = &TYPED.add(b'[').add(b']');

/// Where a document was read, or is to be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// On the web.
    Url(Url),
    /// In a file: an absolute path without `..`. The reader resolves symbolic links.
    File(PathBuf),
}

impl Location {
    pub(super) fn address(&self) -> Result<Address> {
        let uri = match self {
            Self::Url(url) => Uri::parse(url.as_str().to_owned()).ok(),
            Self::File(path) => file_uri(path),
        };
        let message = "a document's file needs an absolute UTF-8 path without `..`";
        uri.map(|uri| Address(uri.normalize()))
            .ok_or_else(|| Error::new(ErrorCode::InvalidConfig, message))
    }
}

fn file_uri(path: &Path) -> Option<Uri<String>> {
    let mut uri = "file://".to_owned();
    for component in path.is_absolute().then(|| path.components())? {
        match component {
            Component::Prefix(_) | Component::Normal(_) => {
                uri.push('/');
                uri.extend(utf8_percent_encode(component.as_os_str().to_str()?, NON_ALPHANUMERIC));
            }
            Component::RootDir | Component::CurDir => {}
            Component::ParentDir => return None,
        }
    }
    Uri::parse(uri).ok()
}

/// A normalised absolute URI without a fragment: the name of a document or a resource.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Address(Uri<String>);

impl Address {
    /// The address of a document of which only a name is known.
    #[expect(clippy::expect_used, reason = "the URI is a constant")]
    pub(super) fn made_up(name: &str) -> Self {
        let folder = Self(Uri::parse("local:///".to_owned()).expect("a valid URI"));
        folder.join(name.rsplit(['/', '\\']).next().unwrap_or(name)).unwrap_or(folder)
    }

    /// Resolves a reference that has no fragment.
    pub(super) fn join(&self, reference: &str) -> Option<Self> {
        // Brackets belong in a URI only around an IPv6 host.
        let parse = |typed| UriRef::parse(utf8_percent_encode(reference, typed).to_string()).ok();
        let resolved =
            parse(TYPED).or_else(|| parse(TYPED_IN_PATH))?.resolve_against(&self.0).ok()?;
        Some(Self(resolved.strip_fragment().normalize()))
    }

    pub(super) fn without_query(&self) -> Self {
        let bare =
            self.0.as_str().split('?').next().and_then(|uri| Uri::parse(uri.to_owned()).ok());
        bare.map_or_else(|| self.clone(), Self)
    }

    /// The way from another address's folder to this one. It names neither host nor machine,
    /// never starts with `/` and holds no `#`.
    pub(super) fn relative_to(&self, base: &Self) -> String {
        let folder = base.0.path().as_str().rsplit_once('/').map_or("", |(folder, _)| folder);
        let path = self.0.path().as_str();
        let shared = folder.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count();
        let up = folder.split('/').skip(shared).map(|_| "..");
        let mut way = up.chain(path.split('/').skip(shared)).collect::<Vec<_>>().join("/");
        if way.is_empty() || way.starts_with('/') {
            way.insert_str(0, "./");
        }
        way.extend(self.0.query().into_iter().flat_map(|query| ["?", query.as_str()]));
        way
    }

    fn path(&self) -> Option<PathBuf> {
        let is_local = self.0.as_str().starts_with("file:///") && !self.0.has_query();
        let text = percent_decode_str(self.0.path().as_str()).decode_utf8().ok()?;
        let path = Path::new(if cfg!(windows) { text.strip_prefix('/')? } else { &text });
        // An encoded slash hides `..` from the normalisation of the URI.
        let climbs = path.components().any(|component| component == Component::ParentDir);
        (is_local && !climbs).then(|| path.to_owned())
    }
}

/// Leaves out the query, which may hold a credential.
impl fmt::Debug for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.path().as_str())
    }
}

/// What references may not leave.
#[derive(Debug)]
pub(super) enum Boundary {
    Origin(Origin),
    Folder(PathBuf),
    /// The document is nowhere: nothing can be read, and an `$id` has no origin to cross.
    Nowhere,
}

impl Boundary {
    pub(super) fn around(location: &Location) -> Self {
        match location {
            Location::Url(url) => Self::Origin(url.origin().clone()),
            Location::File(path) => {
                let folder = location.address().ok().and_then(|address| address.path());
                Self::Folder(folder.as_deref().unwrap_or(path).with_file_name(""))
            }
        }
    }

    /// Where an address can be read, if that is inside.
    pub(super) fn locate(&self, address: &Address) -> Option<Location> {
        match self {
            Self::Origin(origin) => Url::parse(address.0.as_str())
                .ok()
                .filter(|url| url.origin() == origin)
                .map(Location::Url),
            Self::Folder(folder) => {
                address.path().filter(|path| path.starts_with(folder)).map(Location::File)
            }
            Self::Nowhere => None,
        }
    }

    /// Whether a schema may take this address as its `$id`.
    pub(super) fn admits_id(&self, address: &Address) -> bool {
        matches!(self, Self::Nowhere) || self.locate(address).is_some()
    }
}

impl fmt::Display for Boundary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Origin(_) | Self::Nowhere => "the document's origin",
            Self::Folder(_) => "the document's folder (`ref_root` can name a wider one)",
        })
    }
}
