cmake_minimum_required(VERSION 3.21)
project(words LANGUAGES CXX)

find_package(benchmark REQUIRED)
add_executable(words_benchmark words_benchmark.cpp)
target_compile_features(words_benchmark PRIVATE cxx_std_17)
target_link_libraries(words_benchmark PRIVATE benchmark::benchmark_main)
