//! Bounds on foreign input.

use std::num::NonZeroUsize;

use serde::Deserialize;

const MIB: usize = 1 << 20;

/// A named set of [`Limits`].
#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Profile {
    /// For documents fetched by URL.
    Strict,
    /// For local files.
    Large,
}

/// Declares each limit once: its meaning, how a user gives it, and its strict and large values.
macro_rules! limits {
    ($(#[doc = $doc:literal] $name:ident: $given:ty = $strict:expr, $large:expr;)*) => {
        /// The bounds in force for one source. Each field is named as its `limits` setting.
        #[derive(Clone, Copy, Debug, Eq, PartialEq)]
        #[non_exhaustive]
        pub struct Limits {
            $(#[doc = $doc] pub $name: usize,)*
        }

        impl Limits {
            /// The [`Profile::Strict`] limits.
            pub const STRICT: Self = Self { $($name: $strict,)* };
            /// The [`Profile::Large`] limits.
            pub const LARGE: Self = Self { $($name: $large,)* };
        }

        /// What trusted code asks for: a profile, and single limits that differ from it.
        #[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct LimitSettings {
            /// The profile to start from; the source's location decides when absent.
            pub profile: Option<Profile>,
            $(#[doc = $doc] pub $name: Option<$given>,)*
        }

        impl LimitSettings {
            /// The limits in force, starting from `default` unless a profile was chosen.
            pub fn resolve(&self, default: Profile) -> Limits {
                let base = match self.profile.unwrap_or(default) {
                    Profile::Strict => Limits::STRICT,
                    Profile::Large => Limits::LARGE,
                };
                Limits { $($name: self.$name.map_or(base.$name, usize::from),)* }
            }
        }
    };
}

limits! {
    /// The size of one document.
    max_document_bytes: NonZeroUsize = 5 * MIB, 128 * MIB;
    /// Aliases in a YAML document.
    max_yaml_aliases: usize = 256, 100_000;
    /// Anchors in a YAML document.
    max_yaml_anchors: usize = 256, 100_000;
    /// Nodes written in a YAML document.
    max_yaml_nodes: NonZeroUsize = 100_000, 10_000_000;
    /// Nodes of a YAML document once its aliases are expanded.
    max_yaml_expanded_nodes: NonZeroUsize = 100_000, 10_000_000;
    /// Nesting in a YAML document.
    max_yaml_depth: NonZeroUsize = 64, 128;
    /// The length of a chain of referenced documents.
    max_ref_depth: usize = 3, 32;
    /// Referenced documents.
    max_ref_documents: usize = 8, 10_000;
    /// The total size of referenced documents.
    max_ref_bytes: usize = 10 * MIB, 256 * MIB;
    /// The values that compiling reads or copies, counting what operations share once for each.
    max_compile_steps: NonZeroUsize = 4_000_000, 40_000_000;
    /// Redirects followed for one document.
    max_redirects: usize = 5, 5;
    /// Pages of an MCP server's tool list.
    max_tool_pages: NonZeroUsize = 1_000, 10_000;
    /// Tools that an MCP server lists.
    max_tools: NonZeroUsize = 10_000, 100_000;
    /// The size of a reply, before and after decompression.
    max_response_bytes: NonZeroUsize = 16 * MIB, 16 * MIB;
}

impl From<Profile> for LimitSettings {
    fn from(profile: Profile) -> Self {
        Self { profile: Some(profile), ..Self::default() }
    }
}
