//! Words that do the same job in English and Chinese.
//!
//! Logs hold far more English reasoning than Chinese. The words of a group share their weights, so
//! what is learned of `maybe` holds for `也许` too. The groups carry no weight until trained.

use super::math::hash_bytes;

/// English words are in lower case. Chinese words have one or two characters.
const GROUPS: &[&str] = &[
    "i me my myself 我",
    "we us our 我们 咱们",
    "you your yours 你 您 你们",
    "user users 用户",
    "hmm hm hmmm oh ah um uh huh wait oops 嗯 哦 啊 呃 唔 哎 唉 咦 噢 哇 呀 嘛 啦 等等 慢着",
    "okay ok alright 好的 好吧 好了",
    "let 让 看看 想想 先",
    "maybe perhaps probably guess 也许 或许 大概 估计 吧 呢 说不",
    "seems seem sounds looks feels 好像 似乎 看来 看起 感觉 听起 像是 挺 有点",
    "might could possibly 可能",
    "may can 可 可以",
    "think thinking thought wonder figure consider 想 觉得 思考 考虑 想到 琢磨 认为",
    "remember recall 记得 回忆 想起 回想",
    "need needs 需要 得 要",
    "should 应该",
    "must 必须 应当 应 需",
    "but though 但是 不过 可是 但",
    "however whereas 然而 而 则",
    "so 所以 那么 那 这样",
    "therefore thus hence 因此 因而 故 从而",
    "because since 因为 毕竟",
    "due 由于 鉴于",
    "if 如果 假设 要是 的话",
    "or alternatively 或者 还是 另外",
    "now 现在",
    "first 首先",
    "then next 然后 接下 接着 再",
    "just really actually anyway 就 其实 确实 真的 反正 就是",
    "also too 也 还 还有",
    "check verify confirm double 确认 验证 核对 再次 仔细",
    "sure ensure 确保 确定 肯定",
    "yes yeah yep right correct 没错 对的 是的 正确 合理 靠谱",
    "answer 答案 结论",
    "response respond reply 回答 回复 回应",
    "mention explain write say provide 提到 解释 写 说 给出",
    "asks asking asked wants question 问 问题 题目 要求",
    "that 这个 那个 了",
    "this these 这 这些 这种",
    "its such which 其 该 此 之 及 以及",
    "based according given 根据 基于 针对 依据 对于",
    "here below following follows 以下 如下 下面",
    "including include includes typically commonly 包括 通常 主要 常见",
    "by through via using 通过 利用 使用 采用",
    "additionally furthermore moreover while 此外 同时 并 并且 且",
    "overall summary conclusion 总之 综上 总结 总的",
    "finally final 最后 最终",
    "please recommend 请 建议 推荐",
    "hello hi certainly welcome sorry 你好 您好 当然 抱歉 欢迎",
    "what how why whether 什么 怎么 是否 如何 吗 哪",
    "he she they him them 他 她 他们",
    "is are was be 是",
    "has have had there 有",
    "will would 会",
    "and 和 与",
    "example instance like 比如 例如",
    "analyze understand 分析 理解",
    "solve calculate compute determine 解决 计算 求解 判断",
    "step steps 步 步骤 逐步",
    "means suggests indicates 意味 说明 表明 提示",
    "good fine best better 不错 合适 最好 可行",
    "not no 不 没 没有 不是 不对",
];

const SLOTS: usize = 1 << 12;

/// The hash of each word and the number of its group. A word whose slot is taken uses the next.
static TABLE: [(u32, u8); SLOTS] = build();

/// The group of the token with this hash, counting from one. Zero if it has none.
#[inline(always)]
pub(super) fn cue(hash: u32) -> u8 {
    let slot = home(hash);
    let pick = |(word, group): (u32, u8)| group * u8::from(word == hash);
    pick(TABLE[slot]) | pick(TABLE[slot + 1])
}

const fn home(hash: u32) -> usize {
    (hash.wrapping_mul(0x18F6_C2EB) >> 21) as usize * 2
}

const fn build() -> [(u32, u8); SLOTS] {
    let mut table = [(0, 0); SLOTS];
    let mut group = 0;
    while group < GROUPS.len() {
        let bytes = GROUPS[group].as_bytes();
        let (mut from, mut at) = (0, 0);
        while at <= bytes.len() {
            if at == bytes.len() || bytes[at] == b' ' {
                let hash = hash_bytes(bytes.split_at(at).0.split_at(from).1);
                let slot = home(hash) + (table[home(hash)].1 != 0) as usize;
                assert!(table[slot].1 == 0, "three cue words share a slot: change the multiplier in `home`");
                table[slot] = (hash, group as u8 + 1);
                from = at + 1;
            }
            at += 1;
        }
        group += 1;
    }
    table
}
