// Throws through destructors, on several threads.
#include <iostream>
#include <map>
#include <regex>
#include <stdexcept>
#include <thread>
#include <vector>

static int descend(int depth, std::map<std::string, int> &seen) {
    std::string name = "depth " + std::to_string(depth);
    if (++seen[name] > 0 && depth == 0)
        throw std::runtime_error(name);
    return descend(depth - 1, seen) + (int)name.size();
}

int main() {
    std::vector<int> caught(4);
    std::vector<std::thread> threads;
    for (int &count : caught)
        threads.emplace_back([&count] {
            std::map<std::string, int> seen;
            for (int i = 0; i < 500; i++)
                try {
                    descend(i % 20, seen);
                } catch (const std::exception &error) {
                    count += std::regex_match(error.what(), std::regex("d[a-z]+ 0"));
                }
        });
    for (std::thread &thread : threads)
        thread.join();
    for (int count : caught)
        std::cout << count << '\n';
}
