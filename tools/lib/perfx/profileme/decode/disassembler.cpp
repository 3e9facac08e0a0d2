// SPDX-License-Identifier: GPL-2.0
// Opcodes and functions: Alpha Architecture Handbook, appendix C.
#include "perfx/profileme/decode/disassembler.hpp"

#include <fmt/format.h>

#include <span>
#include <string_view>

namespace perfx::profileme {
namespace {

constexpr unsigned kZero = Instruction::kZeroRegister;

struct Name {
    unsigned code;
    std::string_view text;
};

// clang-format off
constexpr std::string_view kRegisters[] = {
    "v0", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7", "s0", "s1", "s2", "s3", "s4", "s5", "fp",
    "a0", "a1", "a2", "a3", "a4", "a5", "t8", "t9", "t10", "t11", "ra", "t12", "at", "gp", "sp",
    "zero"};

// Opcodes 0x08 to 0x0f, 0x20 to 0x2f, and 0x30 to 0x3f.
constexpr std::string_view kLowMemory[] = {
    "lda", "ldah", "ldbu", "ldq_u", "ldwu", "stw", "stb", "stq_u"};
constexpr std::string_view kHighMemory[] = {
    "ldf", "ldg", "lds", "ldt", "stf", "stg", "sts", "stt",
    "ldl", "ldq", "ldl_l", "ldq_l", "stl", "stq", "stl_c", "stq_c"};
constexpr std::string_view kBranches[] = {
    "br", "fbeq", "fblt", "fble", "bsr", "fbne", "fbge", "fbgt",
    "blbc", "beq", "blt", "ble", "blbs", "bne", "bge", "bgt"};

// By opcode and function.
constexpr Name kBinaryOperations[] = {
    {0x1000, "addl"}, {0x1002, "s4addl"}, {0x1009, "subl"}, {0x100b, "s4subl"}, {0x100f, "cmpbge"},
    {0x1012, "s8addl"}, {0x101b, "s8subl"}, {0x101d, "cmpult"}, {0x1020, "addq"},
    {0x1022, "s4addq"}, {0x1029, "subq"}, {0x102b, "s4subq"}, {0x102d, "cmpeq"}, {0x1032, "s8addq"},
    {0x103b, "s8subq"}, {0x103d, "cmpule"}, {0x1040, "addl/v"}, {0x1049, "subl/v"},
    {0x104d, "cmplt"}, {0x1060, "addq/v"}, {0x1069, "subq/v"}, {0x106d, "cmple"},
    {0x1100, "and"}, {0x1108, "andnot"}, {0x1114, "cmovlbs"}, {0x1116, "cmovlbc"}, {0x1120, "or"},
    {0x1124, "cmoveq"}, {0x1126, "cmovne"}, {0x1128, "ornot"}, {0x1140, "xor"}, {0x1144, "cmovlt"},
    {0x1146, "cmovge"}, {0x1148, "eqv"}, {0x1164, "cmovle"}, {0x1166, "cmovgt"},
    {0x1202, "mskbl"}, {0x1206, "extbl"}, {0x120b, "insbl"}, {0x1212, "mskwl"}, {0x1216, "extwl"},
    {0x121b, "inswl"}, {0x1222, "mskll"}, {0x1226, "extll"}, {0x122b, "insll"}, {0x1230, "zap"},
    {0x1231, "zapnot"}, {0x1232, "mskql"}, {0x1234, "srl"}, {0x1236, "extql"}, {0x1239, "sll"},
    {0x123b, "insql"}, {0x123c, "sra"}, {0x1252, "mskwh"}, {0x1257, "inswh"}, {0x125a, "extwh"},
    {0x1262, "msklh"}, {0x1267, "inslh"}, {0x126a, "extlh"}, {0x1272, "mskqh"}, {0x1277, "insqh"},
    {0x127a, "extqh"},
    {0x1300, "mull"}, {0x1320, "mulq"}, {0x1330, "umulh"}, {0x1340, "mull/v"}, {0x1360, "mulq/v"},
    {0x1c31, "perr"}, {0x1c38, "minsb8"}, {0x1c39, "minsw4"}, {0x1c3a, "minub8"},
    {0x1c3b, "minuw4"}, {0x1c3c, "maxub8"}, {0x1c3d, "maxuw4"}, {0x1c3e, "maxsb8"},
    {0x1c3f, "maxsw4"}};
// The same, where Ra is R31.
constexpr Name kUnaryOperations[] = {
    {0x1000, "sextl"}, {0x1009, "negl"}, {0x1029, "negq"}, {0x1049, "negl/v"}, {0x1069, "negq/v"},
    {0x1120, "mov"}, {0x1128, "not"}, {0x1161, "amask"}, {0x1c00, "sextb"}, {0x1c01, "sextw"},
    {0x1c30, "ctpop"}, {0x1c32, "ctlz"}, {0x1c33, "cttz"}, {0x1c34, "unpkbw"}, {0x1c35, "unpkbl"},
    {0x1c36, "pkwb"}, {0x1c37, "pklb"}};

// By opcode and the function's low six bits. The rest are qualifiers.
constexpr Name kFloatOperations[] = {
    {0x140a, "sqrtf"}, {0x140b, "sqrts"}, {0x142a, "sqrtg"}, {0x142b, "sqrtt"},
    {0x1500, "addf"}, {0x1501, "subf"}, {0x1502, "mulf"}, {0x1503, "divf"}, {0x151e, "cvtdg"},
    {0x1520, "addg"}, {0x1521, "subg"}, {0x1522, "mulg"}, {0x1523, "divg"}, {0x1525, "cmpgeq"},
    {0x1526, "cmpglt"}, {0x1527, "cmpgle"}, {0x152c, "cvtgf"}, {0x152d, "cvtgd"}, {0x152f, "cvtgq"},
    {0x153c, "cvtqf"}, {0x153e, "cvtqg"},
    {0x1600, "adds"}, {0x1601, "subs"}, {0x1602, "muls"}, {0x1603, "divs"}, {0x1620, "addt"},
    {0x1621, "subt"}, {0x1622, "mult"}, {0x1623, "divt"}, {0x1624, "cmptun"}, {0x1625, "cmpteq"},
    {0x1626, "cmptlt"}, {0x1627, "cmptle"}, {0x162c, "cvtts"}, {0x162f, "cvttq"}, {0x163c, "cvtqs"},
    {0x163e, "cvtqt"}};
// By opcode and the whole function.
constexpr Name kUnqualifiedFloats[] = {
    {0x162ac, "cvtst"}, {0x166ac, "cvtst/s"}, {0x17010, "cvtlq"}, {0x17020, "cpys"},
    {0x17021, "cpysn"}, {0x17022, "cpyse"}, {0x1702a, "fcmoveq"}, {0x1702b, "fcmovne"},
    {0x1702c, "fcmovlt"}, {0x1702d, "fcmovge"}, {0x1702e, "fcmovle"}, {0x1702f, "fcmovgt"},
    {0x17030, "cvtql"}, {0x17130, "cvtql/v"}, {0x17530, "cvtql/sv"}};
constexpr Name kIntegerToFloat[] = {{0x14004, "itofs"}, {0x14014, "itoff"}, {0x14024, "itoft"}};
constexpr Name kFloatToInteger[] = {{0x1c70, "ftoit"}, {0x1c78, "ftois"}};
constexpr Name kControlRegisterMoves[] = {{0x17024, "mt_fpcr"}, {0x17025, "mf_fpcr"}};

constexpr Name kPalCalls[] = {
    {0x00, "halt"}, {0x02, "draina"}, {0x80, "bpt"}, {0x81, "bugchk"}, {0x83, "callsys"},
    {0x86, "imb"}, {0x9e, "rduniq"}, {0x9f, "wruniq"}, {0xaa, "gentrap"}};
constexpr Name kBarriers[] = {{0x0000, "trapb"}, {0x0400, "excb"}, {0x4000, "mb"}, {0x4400, "wmb"}};
constexpr Name kCacheHints[] = {
    {0x8000, "fetch"}, {0xa000, "fetch_m"}, {0xe800, "ecb"}, {0xf800, "wh64"}, {0xfc00, "wh64en"}};
constexpr Name kFlagReads[] = {{0xe000, "rc"}, {0xf000, "rs"}};
// clang-format on

// Empty if there is none. So is the result of each function below, for a word not of its kind.
std::string_view name_of(std::span<const Name> names, unsigned code) {
    for (const Name& name : names)
        if (name.code == code)
            return name.text;
    return {};
}

std::string reg(unsigned number, bool is_float = false) {
    return is_float ? "$f" + std::to_string(number) : std::string(kRegisters[number]);
}

std::string hex(std::uint64_t value) { return value ? fmt::format("{:#x}", value) : "0"; }

std::string line(std::string_view name, std::initializer_list<std::string> operands = {}) {
    std::string text(name);
    char separator = ' ';
    for (const std::string& operand : operands) {
        text.append(1, separator).append(operand);
        separator = ',';
    }
    return text;
}

std::string memory(Instruction in) {
    const unsigned opcode = in.opcode();
    const std::string_view name =
        opcode < 0x20 ? kLowMemory[opcode - 8] : kHighMemory[opcode - 0x20];
    if (name == "ldq_u" && in.ra() == kZero)
        return "unop";
    const bool is_constant = name.starts_with("lda") && in.rb() == kZero;
    return line(
        name, {reg(in.ra(), opcode >= 0x20 && opcode < 0x28),
               std::to_string(in.displacement()) + (is_constant ? "" : "(" + reg(in.rb()) + ")")});
}

std::string branch(Instruction in, std::uint64_t address) {
    const std::string_view name = kBranches[in.opcode() - 0x30];
    const std::string target = fmt::format("{:x}", in.branch_target(address));
    if (name == "br" && in.ra() == kZero)
        return line(name, {target});
    return line(name, {reg(in.ra(), name.starts_with('f')), target});
}

std::string jump(Instruction in, std::uint64_t address) {
    constexpr std::string_view kNames[] = {"jmp", "jsr", "ret", "jcr"};
    constexpr unsigned kReturnAddress = 26;
    const unsigned kind = in.word() >> 14 & 3, hint = in.word() & 0x3fff;
    const std::string base = "(" + reg(in.rb()) + ")";
    if (in.is_return() && in.ra() == kZero && in.rb() == kReturnAddress && hint == 1)
        return "ret";
    if (kind == 0 && in.ra() == kZero && hint == 0)
        return line("jmp", {base});
    const std::int64_t distance = static_cast<std::int16_t>(hint << 2);
    return line(
        kNames[kind],
        {reg(in.ra()), base,
         kind < 2 ? fmt::format("{:x}", address + Instruction::kSize + distance) : hex(hint)});
}

std::string integer_operation(Instruction in) {
    const unsigned code = in.opcode() << 8 | in.integer_function();
    const auto literal = in.literal();
    const std::string b = literal ? hex(*literal) : reg(in.rb()), c = reg(in.rc());
    if (const auto name = name_of(kFloatToInteger, code); !name.empty())
        return line(name, {reg(in.ra(), true), c});
    if (code == 0x116c)
        return line("implver", {c});
    if (code == 0x1120 && !literal && in.ra() == in.rb()) {
        if (in.ra() != kZero)
            return line("mov", {b, c});
        return in.rc() == kZero ? "nop" : line("clr", {c});
    }
    if (const auto name = name_of(kUnaryOperations, code); !name.empty() && in.ra() == kZero)
        return line(name, {b, c});
    const auto name = name_of(kBinaryOperations, code);
    return name.empty() ? "" : line(name, {reg(in.ra()), b, c});
}

// "/sui", "/c", or nothing.
std::string qualifiers(Instruction in, std::string_view name) {
    constexpr std::string_view kRounding[] = {"c", "m", "", "d"};
    const unsigned traps = in.float_function() >> 8;
    const bool to_integer = name.starts_with("cvt") && name.ends_with('q');
    std::string text = traps & 4 ? "s" : "";
    text.append(traps & 1 ? to_integer ? "v" : "u" : "").append(traps & 2 ? "i" : "");
    text.append(kRounding[in.float_function() >> 6 & 3]);
    return text.empty() ? text : "/" + text;
}

std::string float_operation(Instruction in) {
    const unsigned code = in.opcode() << 12 | in.float_function();
    const std::string a = reg(in.ra(), true), b = reg(in.rb(), true), c = reg(in.rc(), true);
    if (const auto name = name_of(kIntegerToFloat, code); !name.empty())
        return line(name, {reg(in.ra()), c});
    if (const auto name = name_of(kControlRegisterMoves, code); !name.empty())
        return line(name, {a});
    std::string name(name_of(kUnqualifiedFloats, code));
    if (name.empty()) {
        name = name_of(kFloatOperations, in.opcode() << 8 | (in.float_function() & 0x3f));
        if (name.empty())
            return name;
        name += qualifiers(in, name);
    }
    if (name == "cpys" && in.ra() == kZero && in.rb() == kZero)
        return in.rc() == kZero ? "fnop" : line("fclr", {c});
    if (name == "cpys" && (in.ra() == kZero || in.ra() == in.rb()))
        return line(in.ra() == kZero ? "fabs" : "fmov", {b, c});
    if (name == "cpysn" && in.ra() == in.rb())
        return line("fneg", {b, c});
    if (name.starts_with("sub") && in.ra() == kZero && (in.float_function() >> 6 & 3) == 2)
        return line(name.replace(0, 3, "neg"), {b, c});
    const bool is_unary = name.starts_with("cvt") || name.starts_with("sqrt");
    return is_unary ? line(name, {b, c}) : line(name, {a, b, c});
}

std::string miscellaneous(Instruction in) {
    const unsigned function = in.word() & 0xffff;
    if (function == 0xc000) {
        return in.rb() == kZero ? line("rpcc", {reg(in.ra())})
                                : line("rpcc", {reg(in.ra()), reg(in.rb())});
    }
    if (const auto name = name_of(kCacheHints, function); !name.empty())
        return line(name, {"(" + reg(in.rb()) + ")"});
    if (const auto name = name_of(kFlagReads, function); !name.empty())
        return line(name, {reg(in.ra())});
    return line(name_of(kBarriers, function));
}

std::string by_opcode(Instruction in, std::uint64_t address) {
    switch (in.opcode()) {
        case 0x00: {
            const auto name = name_of(kPalCalls, in.word());
            return name.empty() ? line("call_pal", {hex(in.word())}) : line(name);
        }
        case 0x08 ... 0x0f:
        case 0x20 ... 0x2f:
            return memory(in);
        case 0x10 ... 0x13:
        case 0x1c:
            return integer_operation(in);
        case 0x14 ... 0x17:
            return float_operation(in);
        case 0x18:
            return miscellaneous(in);
        case 0x1a:
            return jump(in, address);
        case 0x30 ... 0x3f:
            return branch(in, address);
        default:
            return "";
    }
}

}  // namespace

std::string disassemble(Instruction instruction, std::uint64_t address) {
    std::string text = by_opcode(instruction, address);
    return text.empty() ? ".long " + hex(instruction.word()) : text;
}

}  // namespace perfx::profileme
