// SPDX-License-Identifier: GPL-2.0
// Checks the unwinder against the compiler's unwind tables, at every instruction of a file:
//
//   readelf --debug-dump=frames-interp FILE | tables FILE [-v]
//
// It builds the frame that the table describes, with a false but plausible return address in
// every other register and stack slot, and counts right, refused and wrong steps.

#include <elf.h>
#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <sstream>

#include "testing/alpha-unwind/host/unwinder.hpp"

namespace perfx::alpha_unwind {
namespace {

constexpr unsigned kFp = 15, kT9 = 23, kRa = 26, kSp = 30;
constexpr uint64_t kCfa = 0x7000'0000'0000, kCallerFp = kCfa + 0x1000;
constexpr uint64_t kCaller = 0x6000'0000'0000, kDecoy = kCaller + 0x100;
constexpr uint32_t kLdq = 0x29, kStq = 0x2d, kMovSpFp = 0x47fe040f, kMovFpSp = 0x47ef041e;
constexpr uint32_t kMovSpT9 = 0x47fe0417, kHalt = 0, kBugchk = 0x81;

class Image {
public:
    explicit Image(const char* path) {
        std::ifstream file(path, std::ios::binary);
        const std::string bytes(std::istreambuf_iterator<char>(file), {});
        const auto header = at<Elf64_Ehdr>(bytes, 0);
        for (unsigned i = 0; i < header.e_phnum; i++) {
            const auto segment = at<Elf64_Phdr>(bytes, header.e_phoff + i * sizeof(Elf64_Phdr));
            if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) && text_.empty()) {
                start_ = segment.p_vaddr;
                text_ = bytes.substr(segment.p_offset, segment.p_filesz);
            }
        }
    }

    std::optional<uint32_t> insn(uint64_t pc) const {
        if (pc < start_ || pc - start_ + 4 > text_.size())
            return {};
        return at<uint32_t>(text_, pc - start_);
    }

private:
    template <typename T>
    static T at(const std::string& bytes, size_t offset) {
        T value;
        if (offset + sizeof value > bytes.size())
            throw std::runtime_error("not an ELF file");
        std::memcpy(&value, bytes.data() + offset, sizeof value);
        return value;
    }

    uint64_t start_ = 0;
    std::string text_;
};

struct Row {
    unsigned cfa_register = kSp;
    int64_t cfa_offset = 0;
    std::map<unsigned, int64_t> slots;  // by register, from the CFA
    bool plain = true;                  // nothing is in another register or an expression
};

struct Function {
    uint64_t start = 0, end = 0;
    unsigned link = kRa;
    std::map<uint64_t, Row> rows;
};

Row parse_row(std::istream& fields, const std::vector<unsigned>& columns) {
    Row row;
    std::string field;
    fields >> field;
    row.plain = field.starts_with("r30+") || field.starts_with("r15+");
    if (row.plain) {
        row.cfa_register = std::stoi(field.substr(1));
        row.cfa_offset = std::stoll(field.substr(4));
    }
    for (const unsigned column : columns) {
        fields >> field;
        if (field[0] == 'c')
            row.slots[column] = std::stoll(field.substr(1));
        else if (field != "u" && field != "s")
            row.plain = false;
    }
    return row;
}

std::vector<Function> read_tables(std::istream& input) {
    std::vector<Function> functions;
    std::map<std::string, unsigned> links;
    std::vector<unsigned> columns;
    bool in_function = false;
    for (std::string line, first; std::getline(input, line);) {
        std::istringstream fields(line);
        if (!(fields >> first))
            continue;
        if (line.find(" CIE ") != std::string::npos) {
            links[first] = std::stoi(line.substr(line.find("ra=") + 3));
            in_function = false;
        } else if (const size_t range = line.find(" pc="); range != std::string::npos) {
            const uint64_t start = std::stoull(line.substr(range + 4), nullptr, 16);
            functions.push_back({start,
                                 std::stoull(line.substr(line.find("..") + 2), nullptr, 16),
                                 links.at(line.substr(line.find("cie=") + 4, 8)),
                                 {{start, Row{}}}});
            in_function = true;
        } else if (in_function && first == "LOC") {
            columns.clear();
            fields >> first;
            while (fields >> first)
                columns.push_back(first == "ra" ? functions.back().link : std::stoi(&first[1]));
        } else if (in_function && first.size() == 16) {
            functions.back().rows[std::stoull(first, nullptr, 16)] = parse_row(fields, columns);
        }
    }
    return functions;
}

// Tables may note a prologue's or an epilogue's instruction late, when either description is
// true. This is what the straight code before an instruction has done.
struct Recent {
    std::map<unsigned, int64_t> stored, loaded;  // register, offset from sp
    bool fp_is_sp = false, t9_is_sp = false;

    void note(uint32_t insn) {
        const uint32_t op = insn >> 26, ra = insn >> 21 & 31, rb = insn >> 16 & 31;
        const bool divides = (op == 0x1a || op == 0x34) && ra == kT9;
        if ((op >= 0x30 || op == 0x1a) && !divides)
            *this = {};
        if (op == kStq && rb == kSp)
            stored.emplace(ra, static_cast<int16_t>(insn));
        if (op == kLdq && rb == kSp)
            loaded.emplace(ra, static_cast<int16_t>(insn));
        t9_is_sp |= insn == kMovSpT9;
        fp_is_sp |= insn == kMovSpFp || insn == kMovFpSp;
    }
};

class Checker {
public:
    Checker(const char* path, bool verbose) : image_(path), verbose_(verbose) {
        unwinder_.calls_reload_gp = true;
    }

    void check(const Function& function) {
        if (function.link != kRa && function.link != kT9)
            return;
        link_ = function.link;
        Recent recent;
        bool reachable = true;
        for (uint64_t pc = function.start; pc < function.end; pc += 4) {
            const uint32_t insn = image_.insn(pc).value_or(0);
            const bool padding = insn == 0x2ffe0000 || insn == 0x47ff041f || insn == 0x5fff041f;
            const Row& row = std::prev(function.rows.upper_bound(pc))->second;
            if (row.plain && (reachable || !padding))
                check(pc, row, recent);
            // Not after "br zero", or a jump or return that links to zero.
            if (!padding)
                reachable =
                    insn >> 21 != 0x61f && insn >> 21 != 0x35f && insn != kHalt && insn != kBugchk;
            recent.note(insn);
        }
    }

    void print() const {
        fmt::print("{} right, {} refused, {} wrong; {} instructions read per step\n", right_,
                   refused_, wrong_, reads_ / std::max<uint64_t>(1, right_ + refused_ + wrong_));
    }

private:
    // Puts a caller's value in its slot, its register or both; returns the register's content.
    uint64_t place(unsigned reg, uint64_t value, uint64_t sp, const Row& row,
                   const Recent& recent) {
        if (const auto slot = row.slots.find(reg); slot != row.slots.end()) {
            stack_[kCfa + slot->second] = value;
            const auto load = recent.loaded.find(reg);
            const bool reloaded =
                load != recent.loaded.end() && sp + load->second == kCfa + slot->second;
            return reloaded || row.cfa_offset == 0 ? value : kDecoy;
        }
        if (const auto store = recent.stored.find(reg); store != recent.stored.end())
            stack_[sp + store->second] = value;
        return value;
    }

    void check(uint64_t pc, const Row& row, const Recent& recent) {
        const uint64_t base = kCfa - row.cfa_offset;
        const bool by_fp = row.cfa_register == kFp;
        const uint64_t sp = by_fp && !recent.fp_is_sp ? base - 0x400 : base;
        stack_.clear();
        uint64_t fp = place(kFp, kCallerFp, sp, row, recent);
        if ((by_fp || recent.fp_is_sp) && !recent.loaded.contains(kFp))
            fp = base;
        alpha_frame frame = interrupted(pc, sp, fp, kDecoy);
        frame.regs[link_ == kRa ? ALPHA_UNWIND_RA : ALPHA_UNWIND_T9] =
            place(link_, kCaller, sp, row, recent);
        // The tables do not say what these hold in an epilogue that computes sp.
        frame.known &= ~(1U << ALPHA_UNWIND_T8);
        if (recent.t9_is_sp)
            frame.regs[ALPHA_UNWIND_T9] = base;
        else if (link_ != kT9)
            frame.known &= ~(1U << ALPHA_UNWIND_T9);

        const bool stepped = unwinder_.step(frame);
        const bool right = stepped && frame.pc == kCaller && frame.regs[ALPHA_UNWIND_SP] == kCfa &&
                           frame.regs[ALPHA_UNWIND_FP] == kCallerFp;
        (right ? right_ : stepped ? wrong_ : refused_)++;
        reads_ += unwinder_.code_reads();
        if (verbose_ && !right)
            fmt::print("{:x} {}\n", pc, stepped ? "wrong" : "refused");
    }

    Image image_;
    bool verbose_;
    unsigned link_ = kRa;
    std::map<uint64_t, uint64_t> stack_;
    uint64_t right_ = 0, refused_ = 0, wrong_ = 0, reads_ = 0;
    Unwinder unwinder_{{[this](uint64_t pc) {
                            const uint32_t bsr = 0x34U << 26 | link_ << 21;
                            return pc == kCaller - 4 || pc == kDecoy - 4 ? bsr : image_.insn(pc);
                        },
                        [this](uint64_t address) {
                            const auto slot = stack_.find(address);
                            return slot == stack_.end() ? kDecoy : slot->second;
                        }}};
};

}  // namespace
}  // namespace perfx::alpha_unwind

int main(int argc, char** argv) try {
    using namespace perfx::alpha_unwind;
    if (argc < 2)
        throw std::runtime_error("usage: readelf -wF FILE | tables FILE [-v]");
    Checker checker(argv[1], argc > 2);
    for (const Function& function : read_tables(std::cin))
        checker.check(function);
    checker.print();
} catch (const std::exception& error) {
    std::cerr << "tables: " << error.what() << '\n';
    return 1;
}
