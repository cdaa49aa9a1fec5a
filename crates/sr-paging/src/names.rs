//! The spellings that APIs use, in lower case and without punctuation. Earlier ones are preferred.

#[derive(Clone, Copy)]
pub(crate) struct Names(&'static [&'static str]);

impl Names {
    pub(crate) fn has(self, name: &str) -> bool {
        self.rank(name).is_some()
    }

    pub(crate) fn rank(self, name: &str) -> Option<usize> {
        self.0.iter().position(|known| *known == name)
    }

    /// Whether prose holds one of them.
    pub(crate) fn occur_in(self, prose: &str) -> bool {
        let prose = fold(prose);
        self.0.iter().any(|phrase| prose.contains(phrase))
    }
}

pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

// Arguments.

/// Takes a token from the page before.
#[rustfmt::skip]
pub(crate) const CURSOR: Names = Names(&[
    "pagetoken", "nexttoken", "nextpagetoken", "cursor", "pagecursor", "nextcursor", "startcursor",
    "aftercursor", "continuationtoken", "continuation", "continue", "paginationtoken",
    "pagingtoken", "paginationkey", "paginationcursor", "skiptoken", "startingtoken", "starttoken",
    "resumetoken", "scrollid", "scrolltoken", "pagekey", "nextpagekey", "nextkey", "startkey",
    "pageinfo", "pagemarker", "nextmarker", "marker", "bookmark", "iterator", "pageafter", "after",
    "nextpage", "next", "sinceid",
]);
/// Takes the id of the last record.
#[rustfmt::skip]
pub(crate) const LAST_ID: Names = Names(&[
    "startingafter", "startafter", "afterid", "startafterid", "lastid",
]);
/// Cursors that take the last id where the reply has no token.
pub(crate) const CURSOR_OR_ID: Names = Names(&["after", "pageafter", "marker", "sinceid"]);
#[rustfmt::skip]
pub(crate) const PAGE: Names = Names(&[
    "page", "pagenumber", "pagenum", "pageno", "pagenr", "pageindex", "pageidx", "currentpage",
]);
#[rustfmt::skip]
pub(crate) const OFFSET: Names = Names(&[
    "offset", "pageoffset", "skip", "startat", "startindex", "firstresult", "startposition",
    "startrow", "startrecord",
]);
/// Offsets that some APIs count from 1, as SCIM does.
pub(crate) const OFFSET_MAYBE_FROM_ONE: Names =
    Names(&["startindex", "startposition", "startrow", "startrecord"]);
/// These may as well be a time or a line, so they count only as numbers beside a size.
pub(crate) const OFFSET_BESIDE_SIZE: Names = Names(&["start", "from", "first"]);
#[rustfmt::skip]
pub(crate) const SIZE: Names = Names(&[
    "perpage", "pagesize", "pagelimit", "limit", "maxresults", "maxitems", "maxrecords",
    "maxpagesize", "itemsperpage", "resultsperpage", "pagelen", "pagelength", "top", "take", "rows",
    "size", "count", "max", "first",
]);

// Replies.

/// Objects that hold paging arguments, or facts about a page.
#[rustfmt::skip]
pub(crate) const CONTAINER: Names = Names(&[
    "meta", "metadata", "pagination", "paging", "page", "pages", "pageinfo", "pageable", "pager",
    "responsemetadata", "resultinfo", "info", "cursor", "options", "params",
]);
#[rustfmt::skip]
pub(crate) const RECORDS: Names = Names(&[
    "data", "items", "results", "records", "values", "value", "entries", "edges", "nodes",
    "content", "elements", "rows", "hits",
]);
#[rustfmt::skip]
pub(crate) const NOT_RECORDS: Names = Names(&[
    "links", "errors", "warnings", "schemas", "included", "facets", "sort", "columns",
]);
/// What follows `next` in a name, or stands inside an object that is called so.
#[rustfmt::skip]
pub(crate) const AFTER_NEXT: Names = Names(&[
    "cursor", "token", "pagetoken", "pagecursor", "continuationtoken", "marker", "key", "pagekey",
    "after", "id", "link", "url", "uri", "href", "pageurl", "pageuri", "pagelink", "recordsurl",
    "page", "pagenumber", "offset", "start", "startat", "pagestart",
]);
/// Tokens whose names do not say `next`. Some APIs give them on the last page too.
#[rustfmt::skip]
pub(crate) const TOKEN: Names = Names(&[
    "endcursor", "continuationtoken", "continuation", "continue", "paginationtoken", "scrollid",
    "aftercursor", "after", "cursor", "bookmark", "marker", "lastid",
]);
#[rustfmt::skip]
pub(crate) const BACKWARDS: Names = Names(&[
    "prev", "previous", "prevpage", "previouspage", "first", "last", "self",
]);
#[rustfmt::skip]
pub(crate) const HAS_MORE: Names = Names(&[
    "hasmore", "hasnext", "hasnextpage", "hasmoreresults", "hasmoreitems", "hasmorepages", "more",
    "moreresults", "moreavailable", "moredataavailable", "moreitemsincollection", "istruncated",
]);
#[rustfmt::skip]
pub(crate) const IS_LAST: Names = Names(&[
    "islast", "islastpage", "lastpage", "last", "endofstream",
]);
#[rustfmt::skip]
pub(crate) const TOTAL: Names = Names(&[
    "totalcount", "total", "totalresults", "totalitems", "totalrecords", "totalelements",
    "totalentries", "totalsize", "totalrows", "totalhits", "odatacount",
]);
#[rustfmt::skip]
pub(crate) const TOTAL_PAGES: Names = Names(&[
    "totalpages", "pagecount", "numpages", "lastpage", "pages",
]);
pub(crate) const FAILURE: Names = Names(&["error", "errors", "errorcode", "errormessage"]);
pub(crate) const SUCCESS: Names = Names(&["ok", "success"]);
/// What vendors put before the name of a paging header.
pub(crate) const HEADER_PREFIXES: [&str; 5] = ["x-", "ms-", "wp-", "pagination-", "paging-"];

// Descriptions of a page number.

#[rustfmt::skip]
pub(crate) const FROM_ZERO: Names = Names(&[
    "0based", "zerobased", "0indexed", "zeroindexed", "startingat0", "startsat0", "startingfrom0",
    "startsfrom0", "startat0", "firstpageis0",
]);
#[rustfmt::skip]
pub(crate) const FROM_ONE: Names = Names(&[
    "1based", "onebased", "1indexed", "oneindexed", "startingat1", "startsat1", "startingfrom1",
    "startsfrom1", "startat1", "firstpageis1",
]);
