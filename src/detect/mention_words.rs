//! The words and marks with which people talk about tags.

pub(super) const QUOTES: [(char, char); 7] =
    [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('「', '」'), ('『', '』'), ('«', '»')];
pub(super) const TAG_WORDS: &[&str] = &[
    "tag",
    "tags",
    "token",
    "tokens",
    "block",
    "blocks",
    "marker",
    "markers",
    "delimiter",
    "delimiters",
    "element",
    "elements",
    "section",
    "sections",
    "wrapper",
    "тег",
    "теги",
    "тега",
    "тегов",
    "balise",
    "balises",
    "etiqueta",
    "etiquetas",
];
pub(super) const CJK_TAG_WORDS: &[&str] =
    &["标签", "标记", "標籤", "标识", "タグ", "トークン", "ブロック", "태그", "토큰"];
/// Words after which a tag is the object of the sentence, not an interruption of it.
pub(super) const LEAD_WORDS: &[&str] = &[
    "the", "a", "an", "between", "with", "within", "without", "in", "inside", "into", "of", "like", "as",
    "by", "until", "before", "after", "use", "uses", "using", "emit", "emits", "outputs", "writes", "strip",
    "strips", "remove", "removes", "add", "adds", "literal", "empty", "opening", "closing", "e.g.", "i.e.",
    "named", "called",
];
pub(super) const CJK_LEAD_WORDS: &[&str] =
    &["以", "用", "和", "与", "在", "输出", "遇到", "包含", "去掉", "删除", "、"];
pub(super) const CJK_FOLLOW_WORDS: &[&str] =
    &["之间", "之后", "之前", "结尾", "结束", "包裹", "和", "的", "。", "，", "、", "を", "が", "の", "で囲"];
pub(super) const CONNECTIVES: &[&str] = &[
    "and", "or", "to", "then", "until", "und", "et", "y", "и", "和", "与", "及", "或", "到", "と", "から",
    "와", "과", "부터",
];
pub(super) const PLACEHOLDER_WORDS: &[&str] = &[
    "your",
    "the",
    "its",
    "some",
    "reasoning",
    "thinking",
    "thought",
    "thoughts",
    "process",
    "content",
    "text",
    "goes",
    "here",
    "chain",
    "of",
    "cot",
    "xxx",
    "思考过程",
    "思考内容",
    "推理过程",
    "推理内容",
    "思考",
];
/// Words after a tag that make it the subject of the sentence.
pub(super) const PREDICATES: &[&str] = &[
    "is",
    "are",
    "was",
    "isn",
    "marks",
    "opens",
    "closes",
    "starts",
    "ends",
    "begins",
    "means",
    "tells",
    "signals",
    "indicates",
    "denotes",
    "wraps",
    "appears",
    "goes",
    "comes",
    "has",
    "gets",
    "ist",
    "est",
];
/// Words shortly before a tag that say which one it is.
pub(super) const DESCRIPTIONS: &[&str] = &[
    "opening",
    "closing",
    "opener",
    "closer",
    "unexpected",
    "unmatched",
    "unclosed",
    "stray",
    "missing",
    "regex",
];
/// Words that do so as a label, before a colon.
pub(super) const LABELS: &[&str] = &["start", "end", "open", "close", "begin", "stop", "prefix", "suffix"];
