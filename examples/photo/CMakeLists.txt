cmake_minimum_required(VERSION 3.16)
project(photo C)

add_executable(photo src/main.c src/image.c src/filters.c src/measures.c)
