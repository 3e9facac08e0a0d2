// SPDX-License-Identifier: GPL-2.0
// throwing-thread ROUNDS: a thread that throws through destructors, switches, divides and uses a
// function-local static.
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>
volatile long sink = 1;
#define FUNCTION extern "C" __attribute__((noipa))
struct Guard {
    ~Guard() {
        for (int i = 0; i < 300; i++)
            sink = sink + i;
    }
};
FUNCTION long leaf(long n) {
    static std::string s("abc");
    long r = s.size();
    for (long i = 1; i < 400; i++)
        switch ((n + i) % 7) {
            case 0:
                r += n / i;
                break;
            case 1:
                r ^= sink;
                break;
            case 2:
                r *= 3;
                break;
            case 3:
                r -= sink;
                break;
            case 4:
                r += sink << 2;
                break;
            case 5:
                r |= 9;
                break;
            default:
                r++;
        }
    return r;
}
FUNCTION void thrower(long n) {
    Guard g;
    sink = leaf(n);
    if (n % 4 == 0)
        throw std::runtime_error("x");
}
FUNCTION void middle(long n) {
    Guard g;
    char big[40000];
    big[n % 9] = 1;
    asm volatile("" ::"r"(big) : "memory");
    thrower(n);
}
FUNCTION void catcher(long n) {
    for (long i = 0; i < n; i++)
        try {
            middle(i);
        } catch (const std::exception&) {
            sink = leaf(i);
        }
}
FUNCTION void root(long n) {
    catcher(n);
    sink = 2;
}
int main(int, char** v) {
    std::thread t(root, atol(v[1]));
    t.join();
}
